use rig::Agent;
use rig::tool::{Tool, ToolContext, ToolExecutionError};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Todos, for_model, prompt, run_of};

/// The argument of both tools.
#[derive(Deserialize)]
pub struct Text {
    text: String,
}

fn text_schema() -> Value {
    json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] })
}

/// The tool `add_todo`.
pub struct AddTodo(pub Todos);

impl Tool for AddTodo {
    const NAME: &str = "add_todo";
    type Args = Text;
    type Output = Vec<String>;
    type Error = ToolExecutionError;

    fn description(&self) -> String {
        "Add an item to the todo list, and get the list.".into()
    }

    fn parameters(&self) -> Value {
        text_schema()
    }

    async fn call(
        &self,
        context: &mut ToolContext,
        args: Text,
    ) -> Result<Vec<String>, Self::Error> {
        let run = run_of(context)?;
        self.0.add(&run, args.text).await.map_err(for_model)
    }
}

/// The tool `delegate`, which prompts a sub-agent on a child session.
///
/// It takes the place of `Agent::into_tool`, which would give the sub-agent its caller's own run.
pub struct Delegate {
    /// The sub-agent.
    pub agent: Agent,
    /// The lists that its tools use.
    pub todos: Todos,
}

impl Tool for Delegate {
    const NAME: &str = "delegate";
    type Args = Text;
    type Output = String;
    type Error = ToolExecutionError;

    fn description(&self) -> String {
        "Give a task to a sub-agent, which starts with a copy of the todo list.".into()
    }

    fn parameters(&self) -> Value {
        text_schema()
    }

    async fn call(&self, context: &mut ToolContext, args: Text) -> Result<String, Self::Error> {
        // The child ends when this call does, however that happens.
        let child = run_of(context)?.child().await.map_err(for_model)?;
        let task = prompt(&self.agent, &self.todos, &child, &args.text).await;
        let response = task.map_err(for_model)?.await;
        Ok(response.map_err(ToolExecutionError::from_error)?.output())
    }
}
