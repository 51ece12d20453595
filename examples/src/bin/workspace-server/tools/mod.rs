//! The tools, and the state that each conversation gets.

mod arguments;
mod memory;

use std::collections::HashMap;

use rmcp::handler::server::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use session_scoped::{Memory, Run, Scoped, session_scoped};

use self::arguments::{Location, NewContent, NewTodo, TodoId};
use crate::files::{Fingerprint, Name, Root};
use crate::todos::{Todo, TodoList};

#[session_scoped(persist = "workspace")]
pub struct Workspace {
    router: ToolRouter<Self>,
    root: Root,
    memory: Memory,
    #[session(on_drop = TodoList::report)]
    todos: TodoList,
    /// What each file held when this conversation last read or wrote it.
    #[session]
    seen: HashMap<Name, Fingerprint>,
}

#[session_scoped]
#[tool_router]
impl Workspace {
    pub fn new(root: Root) -> Self {
        Self {
            router: Self::tool_router() + Self::memory_router(),
            root,
            memory: Memory::default(),
            todos: Scoped::new(),
            seen: Scoped::new(),
        }
    }

    /// Adds an item to this conversation's todo list.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn todo_add(
        &mut self,
        run: &Run,
        Parameters(NewTodo { text }): Parameters<NewTodo>,
    ) -> Result<Json<Todo>, String> {
        self.todos.add(text).map(Json)
    }

    /// Marks an item of this conversation's todo list as done.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn todo_done(
        &mut self,
        run: &Run,
        Parameters(TodoId { id }): Parameters<TodoId>,
    ) -> Result<Json<Todo>, String> {
        self.todos.finish(id).map(Json)
    }

    /// Shows this conversation's todo list, oldest first.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn todo_list(&self, run: &Run) -> Json<TodoList> {
        Json(self.todos.clone())
    }

    /// Lists a folder of the workspace: one quoted name a line, with a slash after each folder.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_directory(
        &self,
        Parameters(Location { path }): Parameters<Location>,
    ) -> Result<String, String> {
        let name = self.root.resolve(&path).await?;
        Ok(self.root.list(&name).await?)
    }

    /// Reads a text file of the workspace, of up to 1 MiB.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn read_file(
        &mut self,
        run: &Run,
        Parameters(Location { path }): Parameters<Location>,
    ) -> Result<String, String> {
        let name = self.root.resolve(&path).await?;
        self.seen.remove(&name);
        let (text, fingerprint) = self.root.read(&name).await?;
        self.seen.insert(name, fingerprint);
        Ok(text)
    }

    /// Creates a text file of the workspace, with any missing folders, or replaces one.
    /// To replace a file, this conversation must have read it, and it must not have changed since.
    #[tool(annotations(destructive_hint = true, open_world_hint = false))]
    async fn write_file(
        &mut self,
        run: &Run,
        Parameters(NewContent { path, text }): Parameters<NewContent>,
    ) -> Result<String, String> {
        let name = self.root.resolve(&path).await?;
        let seen = self.seen.get(&name).copied();
        let fingerprint = self.root.write(&name, text, seen).await?;
        let verb = seen.map_or("Created", |_| "Replaced");
        let reply = format!("{verb} {name}.");
        self.seen.insert(name, fingerprint);
        Ok(reply)
    }
}

#[tool_handler(
    router = self.router,
    name = "workspace-server",
    instructions = "Call session_start once, and pass its handle as `session` to the other tools."
)]
impl ServerHandler for Workspace {}
