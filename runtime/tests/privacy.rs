//! A binary of its own, because it installs the global subscriber.

use std::io::Write;
use std::sync::{Arc, Mutex};

use session_scoped::{Credential, Dropped, Error, Run, Scoped, Sessions, session_scoped};

#[session_scoped]
#[derive(Debug)]
struct Notes {
    #[session]
    text: String,
}

#[session_scoped]
impl Notes {
    async fn add(&mut self, run: &Run, text: &str) -> Result<(), Error> {
        self.text.push_str(text);
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Transcript(Arc<Mutex<Vec<u8>>>);

impl Write for Transcript {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn traces_errors_and_debug_output_carry_keys_and_nothing_private() -> Result<(), Error> {
    let mut transcript = Transcript::default();
    let (writer, mut from_hook) = (transcript.clone(), transcript.clone());
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(tracing_subscriber::fmt::format::FmtSpan::NEW)
        .with_writer(move || writer.clone())
        .init();

    let sessions = Sessions::new();
    let text =
        Scoped::new().on_drop(move |_: String, it: Dropped| writeln!(from_hook, "{it:?}").unwrap());
    let notes = Notes { text };
    let user = sessions.user("PRIVATE user")?;
    let session = user.open("PRIVATE id").await?;
    let credential = || Credential::new("mail", "PRIVATE secret");
    let run = session.rotate(credential()).await?;
    let (child, capability) = (run.child().await?, run.capability("mail")?);
    notes.add(&run, "PRIVATE value").await?;
    let conflict = run.add_credential(credential()).await;
    writeln!(
        transcript,
        "{:?}",
        (
            &sessions,
            &user,
            &session,
            &run,
            &child,
            &capability,
            &notes
        )
    )
    .unwrap();
    session.end().await?;
    let refusals = (
        conflict,
        notes.add(&run, "").await,
        user.resume("PRIVATE id").await,
        user.open("PRIVATE id ").await,
    );
    writeln!(transcript, "{:?} {refusals:?}", credential()).unwrap();

    let text = String::from_utf8(transcript.0.lock().unwrap().clone()).unwrap();
    assert!(!text.contains("PRIVATE"), "{text}");
    let key = run.key().to_string();
    for step in [
        "generation started",
        "Notes::add",
        "child opened",
        "generation ended",
        "refused",
        "Dropped",
    ] {
        assert!(
            text.lines()
                .any(|line| line.contains(step) && line.contains(&key)),
            "no {step}"
        );
    }
    Ok(())
}
