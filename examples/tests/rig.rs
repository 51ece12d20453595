//! The rig example, driven by rig's scripted model.

use std::sync::Arc;

use rig::message::{Message, ToolResultContent, UserContent};
use rig::test_utils::{MockBarrierTool, MockCompletionModel, MockTurn};
use rig::tool::Tool;
use rig::{Agent, AgentBuilder};
use serde_json::json;
use session_scoped::{Run, Sessions};
use session_scoped_examples::rig_agent::{AddTodo, Delegate, Todos, prompt};
use tokio::sync::Barrier;

/// A model that makes these tool calls, one in each turn, and then says "done".
fn script(calls: &[(&str, &str)]) -> MockCompletionModel {
    let turns = calls.iter().enumerate().map(|(n, (tool, text))| {
        MockTurn::tool_call(format!("call-{n}"), *tool, json!({ "text": text }))
    });
    MockCompletionModel::from_turns(turns.chain([MockTurn::text("done")]))
}

fn agent(model: &MockCompletionModel, todos: &Todos) -> Agent {
    let builder = AgentBuilder::new(model.clone());
    builder.tool(AddTodo(todos.clone())).build()
}

/// The results of `tool` that the model has been shown.
fn results(model: &MockCompletionModel, tool: &str) -> Vec<String> {
    let history = model.requests().pop().unwrap().chat_history;
    let from_user = history.into_iter().flat_map(|message| match message {
        Message::User { content } => content,
        _ => Vec::new(),
    });
    let results = from_user.flat_map(|content| match content {
        UserContent::ToolResult(result) if result.name == tool => result.content,
        _ => Vec::new(),
    });
    let texts = results.map(|result| match result {
        ToolResultContent::Json { value } => value.to_string(),
        text => text.as_text().unwrap().into(),
    });
    texts.collect()
}

fn system_message(model: &MockCompletionModel) -> String {
    match model.requests().remove(0).chat_history.remove(0) {
        Message::System { content } => content,
        other => panic!("the request starts with {other:?}"),
    }
}

#[tokio::test]
async fn two_concurrent_runs_of_one_agent_keep_their_own_lists() {
    let (sessions, todos) = (Sessions::new(), Todos::default());
    let agent = AgentBuilder::new(script(&[]))
        .tool(AddTodo(todos.clone()))
        .tool(MockBarrierTool::new(Arc::new(Barrier::new(2))))
        .build();
    // Neither run gets past the barrier until the other has reached it, so they do overlap.
    let converse = async |id: &str, first, second| {
        let meet = (MockBarrierTool::NAME, "");
        let model = script(&[("add_todo", first), meet, ("add_todo", second)]);
        let run = sessions.run(id).await.unwrap();
        let task = prompt(&agent, &todos, &run, "plan").await.unwrap();
        task.using_model_value(model.clone()).await.unwrap();
        results(&model, "add_todo")
    };
    let (a, b) = tokio::join!(converse("a", "a1", "a2"), converse("b", "b1", "b2"));
    assert_eq!(a, [r#"["a1"]"#, r#"["a1","a2"]"#]);
    assert_eq!(b, [r#"["b1"]"#, r#"["b1","b2"]"#]);
}

#[tokio::test]
async fn a_sub_agent_works_on_a_copy_in_a_child_session() {
    let (sessions, todos) = (Sessions::new(), Todos::default());
    let helper = script(&[("add_todo", "child's")]);
    let lead = script(&[
        ("add_todo", "one"),
        ("delegate", "help"),
        ("add_todo", "two"),
    ]);
    let agent = AgentBuilder::new(lead.clone())
        .tool(AddTodo(todos.clone()))
        .tool(Delegate {
            agent: agent(&helper, &todos),
            todos: todos.clone(),
        })
        .build();
    converse(&agent, &todos, &sessions.run("chat").await.unwrap()).await;

    assert!(system_message(&helper).contains(r#"["one"]"#));
    assert_eq!(results(&helper, "add_todo"), [r#"["one","child's"]"#]);
    assert_eq!(results(&lead, "delegate"), ["done"]);
    assert_eq!(
        results(&lead, "add_todo"),
        [r#"["one"]"#, r#"["one","two"]"#]
    );
    assert_eq!(sessions.stats().sessions, 1, "the child has ended");
}

#[tokio::test]
async fn the_preamble_has_this_sessions_list_only() {
    let (sessions, todos) = (Sessions::new(), Todos::default());
    let run = sessions.run("a").await.unwrap();
    todos.add(&run, "ship it".into()).await.unwrap();
    for (id, sees_it) in [("a", true), ("b", false)] {
        let (model, run) = (script(&[]), sessions.run(id).await.unwrap());
        converse(&agent(&model, &todos), &todos, &run).await;
        assert_eq!(system_message(&model).contains("ship it"), sees_it);
    }
}

#[tokio::test]
async fn the_model_is_told_why_a_stale_run_is_refused() {
    let (session, todos) = (
        Sessions::new().open("chat").await.unwrap(),
        Todos::default(),
    );
    let run = session.run().await.unwrap();
    session.revoke().await.unwrap();
    let model = script(&[("add_todo", "late")]);
    converse(&agent(&model, &todos), &todos, &run).await;

    let refusal = todos.add(&run, "late".into()).await.unwrap_err();
    assert_eq!(results(&model, "add_todo"), [refusal.to_string()]);
}

#[tokio::test]
async fn a_prompt_with_no_run_reaches_no_list() {
    let model = script(&[("add_todo", "lost")]);
    let agent = agent(&model, &Todos::default());
    agent.prompt("plan").max_turns(2).await.unwrap();
    assert_eq!(
        results(&model, "add_todo"),
        ["this conversation has no session"]
    );
}

async fn converse(agent: &Agent, todos: &Todos, run: &Run) {
    let task = prompt(agent, todos, run, "plan").await.unwrap();
    assert_eq!(task.await.unwrap().output(), "done");
}
