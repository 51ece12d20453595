//! A child that has to wait for its parent's `copy` fields, because one is a resource.

use session_scoped::{Run, Sessions, session_scoped};

use crate::support::{Gate, Notes, Outcome, Paused};

#[session_scoped]
#[derive(Clone, Default)]
struct Planner {
    notes: Notes,
    #[session(inherit = copy, opaque, copy_with = u8::clone)]
    steps: u8,
}

#[session_scoped]
impl Planner {
    async fn note_a_step(&mut self, run: &Run, gate: Gate) -> Outcome {
        gate.pass().await;
        self.notes.add_everywhere(run, "step").await?;
        self.steps += 1;
        Ok(())
    }
}

#[tokio::test]
async fn a_field_first_used_meanwhile_is_in_the_snapshot() -> Outcome {
    let (planner, run) = (Planner::default(), Sessions::new().run("a").await?);
    let writer = {
        let (planner, run) = (planner.clone(), run.clone());
        Paused::start(async move |gate| planner.note_a_step(&run, gate).await).await
    };
    let (child, written) = tokio::join!(biased; run.child(), writer.resume());
    let (child, ()) = (child?, written?);
    assert_eq!(planner.steps.read(&child, u8::clone).await?, 1);
    assert_eq!(
        planner.notes.copied.read(&child, Vec::clone).await?,
        ["step"]
    );
    Ok(())
}
