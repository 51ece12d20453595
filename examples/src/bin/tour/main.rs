//! A tour of `session-scoped`, on real temporary files: `cargo run --bin tour`.
//!
//! The tools are in `tools.rs`. Each indented line of output is the result of a call made here.

mod tools;

use std::fmt::{Debug, Display};
use std::fs;
use std::time::Duration;

use session_scoped::{Credential, Inject, Sessions};
use tokio::sync::oneshot;
use tools::Workspace;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let root = tempfile::tempdir()?;
    fs::write(root.path().join("plan.md"), "draft")?;
    fs::write(root.path().join("work-token"), "fix the login page")?;
    fs::write(root.path().join("home-token"), "water the plants")?;

    let sessions = Sessions::new();
    let tools = Workspace::new(root.path().into());

    two_conversations(&sessions, &tools).await?;
    sub_agent(&sessions, &tools).await?;
    slow_call(&sessions, &tools).await?;
    refusals(&sessions, &tools).await?;
    account_switch(&sessions, &tools).await?;
    clean_up(&sessions, &tools).await
}

async fn two_conversations(sessions: &Sessions, tools: &Workspace) -> Outcome {
    println!("Two conversations call one tool value at the same time");
    let (a, b) = (sessions.run("chat-a").await?, sessions.run("chat-b").await?);
    let (in_a, in_b) = tokio::join!(tools.add_todo(&a, "ship it"), tools.add_todo(&b, "rest"));
    show("A adds a todo", in_a);
    show("B adds a todo", in_b);
    show("A reads plan.md", tools.read_file(&a, "plan.md").await);
    let (in_a, in_b) = tokio::join!(
        tools.write_file(&a, "plan.md", "final"),
        tools.write_file(&b, "plan.md", "oops"),
    );
    show("A overwrites it (bytes)", in_a);
    show("B overwrites it", in_b);
    Ok(())
}

async fn sub_agent(sessions: &Sessions, tools: &Workspace) -> Outcome {
    println!("\nA sub-agent inherits each field by its rule");
    let parent = sessions.run("chat-c").await?;
    show("parent adds a note", tools.add_note(&parent, "mine").await);
    show("parent adds a todo", tools.add_todo(&parent, "plan").await);

    let child = parent.child().await?;
    let notes = tools.add_note(&child, "own").await;
    show("isolate: child adds a note", notes);
    let todos = tools.add_todo(&child, "test").await;
    show("copy: child adds a todo", todos);
    show("copy: parent's todos", tools.todos(&parent).await);
    let text = tools.read_file(&child, "plan.md").await;
    show("share: child reads plan.md", text);
    child.end().await?;
    let written = tools.write_file(&parent, "plan.md", "reviewed").await;
    show("share: parent overwrites it", written);
    Ok(())
}

async fn slow_call(sessions: &Sessions, tools: &Workspace) -> Outcome {
    println!("\nA reader passes a slow writer, and a turn keeps a second message out");
    let run = sessions.run("chat-f").await?;
    let (answer, answered) = oneshot::channel();
    let agent = async {
        let _turn = run.turn().await?;
        let model = async { answered.await.unwrap_or("give up") };
        tools.plan(&run, model).await
    };
    let page = async {
        show("todos, while it thinks", tools.todos(&run).await);
        let second = run.try_turn().await.map(|turn| turn.is_some());
        show("a second turn may start", second);
        _ = answer.send("act");
    };
    let (planned, ()) = tokio::join!(biased; agent, page);
    show("the slow call's todo count", planned);
    show("todos, afterwards", tools.todos(&run).await);
    Ok(())
}

async fn refusals(sessions: &Sessions, tools: &Workspace) -> Outcome {
    println!("\nA late write and a missing session are refused");
    let session = sessions.open("chat-a").await?;
    let before = session.run().await?;
    let after = session.revoke().await?;
    let late = tools.add_todo(&before, "late").await;
    show("write after a revoke", late);
    show("todos after the revoke", tools.todos(&after).await);
    show("no session id", sessions.run(None).await);
    Ok(())
}

async fn account_switch(sessions: &Sessions, tools: &Workspace) -> Outcome {
    println!("\nState goes into the system message, and not across an account switch");
    let session = sessions.open("chat-d").await?;
    let account = |token| Credential::new("tracker", token);

    let work = session.rotate(account("work-token")).await?;
    show("work account's ticket", tools.import_ticket(&work).await);
    show("system message", tools.inject(Some(&work)).await);

    let home = session.rotate(account("home-token")).await?;
    show("system message, switched", tools.inject(Some(&home)).await);
    show("home account's ticket", tools.import_ticket(&home).await);
    show("work account again", tools.import_ticket(&work).await);
    Ok(())
}

async fn clean_up(sessions: &Sessions, tools: &Workspace) -> Outcome {
    println!("\nAn abandoned session expires, and a hook removes its scratch folder");
    let run = sessions.run("chat-e").await?;
    let scratch = tools.scratch_folder(&run).await?;
    show("folder exists", scratch.try_exists());

    // The default `idle_ttl` is 24 hours. A paused clock skips the wait.
    tokio::time::pause();
    tokio::time::sleep(Duration::from_hours(25)).await;
    sessions.sweep().await;
    show("folder exists, 25 h later", scratch.try_exists());
    show("todos", tools.todos(&run).await);
    println!("  {:<28} {}", "sessions left", sessions.stats().sessions);
    Ok(())
}

fn show(step: &str, result: Result<impl Debug, impl Display>) {
    match result {
        Ok(value) => println!("  {step:<28} {value:?}"),
        Err(error) => println!("  {step:<28} refused: {error}"),
    }
}
