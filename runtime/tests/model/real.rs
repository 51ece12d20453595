//! Carries operations out on the runtime.

use std::future::ready;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use session_scoped::{
    Child, Credential, Declaration, Dropped, Error, Inject, Run, Scoped, Session, Sessions, User,
    session_scoped,
};

use crate::operation::{
    Address, Control, EVICT_AFTER_MS, Field, Hook, IDLE_TTL_MS, Limits, MARK_BYTES, MAX_MARKS,
    Operation, Report, Use, choose,
};

type Marks = Vec<u8>;
type Outcome = Result<Option<Marks>, Error>;

const CAP: usize = size_of::<Marks>() + MAX_MARKS * MARK_BYTES;

fn weigh(marks: &Marks) -> usize {
    marks.len() * MARK_BYTES
}

fn keep_last(marks: &mut Marks) {
    marks.drain(..marks.len() - 1);
}

#[session_scoped]
struct Tool {
    #[session(size = weigh)]
    isolated: Marks,
    #[session(size = weigh, inherit = copy, copy_with = Marks::clone, inject)]
    copied: Marks,
    #[session(size = weigh, inherit = share, trim = keep_last)]
    shared: Marks,
    #[user(size = weigh, copy_with = Marks::clone)]
    user: Marks,
}

impl Tool {
    fn new(hooks: &Sender<Hook>) -> Self {
        Self {
            isolated: reporting(Field::Isolated, hooks.clone()),
            copied: reporting(Field::Copied, hooks.clone()),
            shared: reporting(Field::Shared, hooks.clone()),
            user: reporting(Field::User, hooks.clone()),
        }
    }
}

fn reporting<O>(field: Field, hooks: Sender<Hook>) -> Scoped<Marks, O> {
    Scoped::new().on_drop(move |marks, dropped: Dropped| {
        // The receiver is gone only after a failure.
        _ = hooks.send(Hook {
            field,
            marks,
            reason: format!("{:?}", dropped.reason),
            user: dropped.user_id().map(number),
            session: dropped.session_id().map(number),
            is_child: dropped.is_child(),
        });
        ready(())
    })
}

/// Users and sessions draw on the same names, so that mixing the two up would show.
fn name(number: u8) -> String {
    format!("n{number}")
}

fn number(name: &str) -> u8 {
    name[1..].parse().unwrap()
}

enum Handle {
    Session(Session),
    Run(Run),
    Child(Child),
}

impl Handle {
    fn run(&self) -> Option<&Run> {
        match self {
            Self::Session(_) => None,
            Self::Run(run) => Some(run),
            Self::Child(child) => Some(child),
        }
    }
}

pub struct Real {
    sessions: Sessions,
    tool: Tool,
    handles: Vec<Handle>,
    hooks: (Sender<Hook>, Receiver<Hook>),
}

/// `Sessions` and `User` have the same calls and no common trait.
macro_rules! at {
    ($real:ident, $address:ident, $call:ident) => {
        match $address {
            Address { user: None, id } => $real.sessions.$call(name(id)).await,
            Address {
                user: Some(user),
                id,
            } => $real.user(user).$call(name(id)).await,
        }
    };
}

impl Real {
    pub fn new(limits: Limits) -> Self {
        let sessions = Sessions::builder()
            .idle_ttl(Duration::from_millis(IDLE_TTL_MS))
            .evict_after(Duration::from_millis(EVICT_AFTER_MS))
            .max_sessions(limits.sessions)
            .max_sessions_per_user(limits.sessions_per_user)
            .max_total_bytes(limits.total_bytes)
            .max_bytes_per_user(limits.bytes_per_user)
            .max_value_bytes(CAP)
            .max_depth(limits.depth)
            .build();
        let hooks = channel();
        Self {
            sessions,
            tool: Tool::new(&hooks.0),
            handles: Vec::new(),
            hooks,
        }
    }

    /// The runtime's own overhead is the one number that the model cannot know.
    pub async fn bytes_of_an_empty_value() -> usize {
        let (sessions, marks) = (Sessions::new(), Scoped::<Marks>::new());
        let run = sessions.run("probe").await.unwrap();
        marks.read(&run, |_| ()).await.unwrap();
        sessions.stats().bytes
    }

    pub async fn apply(&mut self, operation: Operation) -> Report {
        let answer = self.answer(operation).await.map_err(|error| error.kind());
        self.sessions.sweep().await;
        let mut hooks: Vec<_> = self.hooks.1.try_iter().collect();
        hooks.sort();
        let runs = self.handles.iter().filter_map(Handle::run);
        let stats = self.sessions.stats();
        assert_eq!(stats.failed_hooks, 0);
        Report {
            answer,
            hooks,
            live: runs.map(Run::is_live).collect(),
            sessions: stats.sessions,
            users: stats.users,
            values: stats.values,
            bytes: stats.bytes,
            refusals: stats.refusals,
            evictions: stats.evictions,
        }
    }

    fn user(&self, user: u8) -> User {
        self.sessions.user(name(user)).unwrap()
    }

    async fn answer(&mut self, operation: Operation) -> Outcome {
        match operation {
            Operation::Open(address) => self
                .handles
                .push(Handle::Session(at!(self, address, open)?)),
            Operation::Run(address) => self.handles.push(Handle::Run(at!(self, address, run)?)),
            Operation::Get(address) => {
                return Ok(at!(self, address, get)?.map(|it| vec![number(it.id())]));
            }
            Operation::Visit(address, action) => {
                return self.use_run(at!(self, address, run)?, action).await;
            }
            Operation::UseRun(pick, action) => {
                let chosen = choose(&self.handles, pick, |it| it.run().is_some());
                if let Some(run) = chosen.and_then(|it| self.handles[it].run()) {
                    return self.use_run(run.clone(), action).await;
                }
            }
            Operation::UseSession(pick, control) => {
                let chosen = choose(&self.handles, pick, |it| it.run().is_none());
                if let Some(Handle::Session(session)) = chosen.map(|it| &self.handles[it]) {
                    self.use_session(session.clone(), control).await?;
                }
            }
            Operation::Release(pick) => {
                if let Some(chosen) = choose(&self.handles, pick, |_| true) {
                    self.handles.remove(chosen);
                }
            }
            Operation::List(user) => {
                let ids = self.user(user).sessions().await?;
                return Ok(Some(ids.iter().map(|id| number(id)).collect()));
            }
            Operation::EndSessions(user) => self.user(user).end_sessions().await?,
            Operation::Forget(user) => self.user(user).forget().await?,
            Operation::Wait(time) => tokio::time::advance(Duration::from_millis(time)).await,
            Operation::ReplaceTool => self.tool = Tool::new(&self.hooks.0),
            Operation::Shutdown => self.sessions.shutdown().await,
        }
        Ok(None)
    }

    async fn use_session(&mut self, session: Session, control: Control) -> Result<(), Error> {
        match control {
            Control::Sample => self.handles.push(Handle::Run(session.run().await?)),
            Control::Rotate(secret) => {
                _ = session.rotate(Credential::new("api", name(secret))).await?;
            }
            Control::Revoke => _ = session.revoke().await?,
            Control::Clear => _ = session.clear().await?,
            Control::End => session.end().await?,
        }
        Ok(())
    }

    async fn use_run(&mut self, run: Run, action: Use) -> Outcome {
        match action {
            Use::Write(field, ..) | Use::Read(field) | Use::Peek(field) | Use::Reset(field) => {
                return match field {
                    Field::Isolated => use_field(&self.tool.isolated, &run, action).await,
                    Field::Copied => use_field(&self.tool.copied, &run, action).await,
                    Field::Shared => use_field(&self.tool.shared, &run, action).await,
                    Field::User => use_field(&self.tool.user, &run, action).await,
                };
            }
            Use::Inject => {
                let text = self.tool.inject(Some(&run)).await?;
                let json = text.lines().nth(1);
                return Ok(json.map(|json| serde_json::from_str(json).unwrap()));
            }
            Use::Child => {
                let child = run.child().await?;
                let clone = Run::clone(&child);
                self.handles
                    .extend([Handle::Child(child), Handle::Run(clone)]);
            }
            Use::AddCredential(secret) => {
                let credential = Credential::new("api", name(secret));
                run.add_credential(credential).await?;
            }
            Use::Outbound => {
                let api = run.capability("api")?;
                return api
                    .call(async |it| Ok(Some(vec![number(it.expose())])))
                    .await;
            }
            Use::Refresh(secret) => {
                let api = run.capability("api")?;
                api.refresh(async |_| Ok::<_, Error>(name(secret))).await?;
            }
        }
        Ok(None)
    }
}

async fn use_field(
    field: &Scoped<Marks, impl Declaration<Marks>>,
    run: &Run,
    action: Use,
) -> Outcome {
    match action {
        Use::Write(_, mark, count) => {
            let append = |marks: &mut Marks| {
                marks.extend(vec![mark; count]);
                Some(marks.clone())
            };
            field.write(run, append).await
        }
        Use::Read(_) => field.read(run, Marks::clone).await.map(Some),
        Use::Peek(_) => field.peek(run, Marks::clone).await,
        _ => field.reset(run).await.map(|()| None),
    }
}
