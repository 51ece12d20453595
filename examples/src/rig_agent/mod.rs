//! A rig agent whose tools keep their state for each session.
//!
//! One agent serves every conversation. Each prompt carries its [`Run`] in rig's [`ToolContext`].

mod tools;

use std::sync::Arc;

use rig::tool::{ToolContext, ToolExecutionError};
use rig::{Agent, AgentRunner};
use session_scoped::{Error, Inject, Run, session_scoped};

pub use tools::{AddTodo, Delegate};

const PREAMBLE: &str = "Keep a todo list, and work through it.";

/// A todo list for each session. Clones reach the same lists.
#[session_scoped]
#[derive(Clone, Debug, Default)]
pub struct Todos {
    #[session(inherit = copy, inject)]
    items: Vec<String>,
}

#[session_scoped]
impl Todos {
    /// Adds an item, and gives the whole list.
    ///
    /// # Errors
    ///
    /// If the session has ended or is at a limit.
    pub async fn add(&mut self, run: &Run, text: String) -> Result<Vec<String>, Error> {
        self.items.push(text);
        Ok(self.items.clone())
    }
}

/// Prepares a prompt for one session: its run goes to the tools, and its list into the preamble.
///
/// # Errors
///
/// If the list cannot be rendered.
pub async fn prompt(
    agent: &Agent,
    todos: &Todos,
    run: &Run,
    text: &str,
) -> Result<AgentRunner, Error> {
    let state = todos.inject(Some(run)).await?;
    // A new context, never the caller's with one more scope: `scope` finds the first that fits.
    let context = ToolContext::new().with_scope(Arc::new(run.clone()));
    Ok(agent
        .prompt(text)
        .preamble(format!("{PREAMBLE}\n{state}"))
        .tool_context(context)
        .max_turns(8))
}

/// The run that [`prompt`] attached. A tool that gets none refuses.
fn run_of(context: &ToolContext) -> Result<Arc<Run>, ToolExecutionError> {
    let missing = || ToolExecutionError::refused("this conversation has no session");
    context.scope::<Run>().ok_or_else(missing)
}

/// rig hides an error's message from the model by default, but this one is written for it.
fn for_model(error: Error) -> ToolExecutionError {
    ToolExecutionError::other(error.to_string()).with_source(error)
}
