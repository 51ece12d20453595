use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use session_scoped::{Dropped, SessionValue};

#[derive(Clone, Default, Deserialize, JsonSchema, Serialize, SessionValue)]
pub struct TodoList {
    todos: Vec<Todo>,
}

#[derive(Clone, Deserialize, JsonSchema, Serialize, SessionValue)]
pub struct Todo {
    id: usize,
    text: String,
    done: bool,
}

impl TodoList {
    pub fn add(&mut self, text: String) -> Result<Todo, String> {
        if text.trim().is_empty() {
            return Err("`text` is empty; say what is to be done".to_owned());
        }
        let (id, done) = (self.todos.len() + 1, false);
        Ok(self.todos.push_mut(Todo { id, text, done }).clone())
    }

    pub fn finish(&mut self, id: usize) -> Result<Todo, String> {
        let todo = self.todos.iter_mut().find(|todo| todo.id == id);
        let todo = todo.ok_or_else(|| format!("there is no todo {id}; see `todo_list`"))?;
        todo.done = true;
        Ok(todo.clone())
    }

    /// Tells the operator how far a conversation got.
    #[expect(clippy::needless_pass_by_value, reason = "it is a drop hook")]
    pub fn report(self, dropped: Dropped) {
        let open = self.todos.iter().filter(|todo| !todo.done).count();
        let (key, reason, all) = (dropped.key(), dropped.reason, self.todos.len());
        eprintln!("session {key} closed ({reason:?}) with {open} of {all} todos open");
    }
}
