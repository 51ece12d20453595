//! The documented behaviour on one thread, with plain maps and no care for speed.

mod calls;
mod lifetime;

use std::collections::BTreeMap;

use session_scoped::{DropReason, ErrorKind};

use crate::operation::{
    Address, Answer, Control, Field, Hook, Limits, MARK_BYTES, Operation, Report, choose,
};

/// Numbers sessions and generations in the order of their making.
type Serial = usize;

struct Root {
    born: Serial,
    generation: Serial,
    last_used: u64,
    secret: Option<u8>,
}

/// One generation of a root or a child.
#[derive(Clone, Copy)]
struct Generation {
    address: Address,
    parent: Option<Serial>,
}

struct User {
    born: Serial,
    /// When it lost its last session.
    idle_since: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Generation(Serial),
    User(u8),
}

/// What the per-user limits apply to.
#[derive(Clone, Copy, PartialEq)]
enum Account {
    User(u8),
    Anonymous(u8),
}

impl Address {
    fn account(self) -> Account {
        self.user.map_or(Account::Anonymous(self.id), Account::User)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    /// With the serial that its root was born under.
    Session(Address, Serial),
    Run(Serial),
    Child(Serial),
}

impl Handle {
    fn generation(self) -> Option<Serial> {
        match self {
            Self::Session(..) => None,
            Self::Run(serial) | Self::Child(serial) => Some(serial),
        }
    }
}

pub struct Model {
    limits: Limits,
    empty_value_bytes: usize,
    now: u64,
    last_serial: Serial,
    closed: bool,
    roots: BTreeMap<Address, Root>,
    generations: BTreeMap<Serial, Generation>,
    users: BTreeMap<u8, User>,
    values: BTreeMap<(Owner, Field), Vec<u8>>,
    handles: Vec<Handle>,
    /// The run of the operation in progress, which is a handle too.
    caller: Option<Serial>,
    /// The operation took this account, or the total, past its limit.
    crossed: Option<Account>,
    hooks: Vec<Hook>,
    refusals: usize,
    evictions: usize,
}

impl Model {
    pub fn new(limits: Limits, empty_value_bytes: usize) -> Self {
        Self {
            limits,
            empty_value_bytes,
            now: 0,
            last_serial: 0,
            closed: false,
            roots: BTreeMap::new(),
            generations: BTreeMap::new(),
            users: BTreeMap::new(),
            values: BTreeMap::new(),
            handles: Vec::new(),
            caller: None,
            crossed: None,
            hooks: Vec::new(),
            refusals: 0,
            evictions: 0,
        }
    }

    pub fn apply(&mut self, operation: Operation) -> Report {
        let answer = self.answer(operation);
        self.refusals += usize::from(answer.is_err());
        self.caller = None;
        self.sweep();
        self.hooks.sort();
        let runs = self.handles.iter().filter_map(|it| it.generation());
        Report {
            answer,
            live: runs.map(|it| self.generations.contains_key(&it)).collect(),
            hooks: std::mem::take(&mut self.hooks),
            sessions: self.generations.len(),
            users: self.users.len(),
            values: self.values.len(),
            bytes: self.bytes(None),
            refusals: self.refusals,
            evictions: self.evictions,
        }
    }

    fn answer(&mut self, operation: Operation) -> Answer {
        if self.closed && !matches!(operation, Operation::Wait(_)) {
            return Err(ErrorKind::Closed);
        }
        match operation {
            Operation::Open(address) => {
                let born = self.open(address)?.born;
                self.handles.push(Handle::Session(address, born));
            }
            Operation::Run(address) => {
                let run = self.open(address)?.generation;
                self.handles.push(Handle::Run(run));
            }
            Operation::Get(address) => return Ok(self.touch(address).map(|_| vec![address.id])),
            Operation::Visit(address, action) => {
                let run = self.open(address)?.generation;
                return self.use_run(run, action);
            }
            Operation::UseRun(pick, action) => {
                let chosen = choose(&self.handles, pick, |it| it.generation().is_some());
                if let Some(run) = chosen.and_then(|it| self.handles[it].generation()) {
                    return self.use_run(run, action);
                }
            }
            Operation::UseSession(pick, control) => {
                let chosen = choose(&self.handles, pick, |it| it.generation().is_none());
                if let Some(Handle::Session(address, born)) = chosen.map(|it| self.handles[it]) {
                    self.use_session(address, born, control)?;
                }
            }
            Operation::Release(pick) => {
                let chosen = choose(&self.handles, pick, |_| true);
                if let Some(Handle::Child(child)) = chosen.map(|it| self.handles.remove(it)) {
                    self.end_tree(child, DropReason::Ended);
                }
            }
            Operation::List(user) => {
                return Ok(Some(self.roots_of(user).iter().map(|it| it.id).collect()));
            }
            Operation::EndSessions(user) => self.end_sessions(user, DropReason::Ended),
            Operation::Forget(user) => self.end_user(user, DropReason::Ended),
            Operation::Wait(time) => self.now += time,
            Operation::ReplaceTool => {
                self.drop_values(DropReason::ToolDropped, |_, _| true);
                self.forget_empty_users();
            }
            Operation::Shutdown => self.shut_down(),
        }
        Ok(None)
    }

    fn next_serial(&mut self) -> Serial {
        self.last_serial += 1;
        self.last_serial
    }

    fn begin(&mut self, address: Address, parent: Option<Serial>) -> Serial {
        let serial = self.next_serial();
        self.generations
            .insert(serial, Generation { address, parent });
        serial
    }

    fn touch(&mut self, address: Address) -> Option<&mut Root> {
        let root = self.roots.get_mut(&address)?;
        root.last_used = self.now;
        Some(root)
    }

    fn open(&mut self, address: Address) -> Result<&mut Root, ErrorKind> {
        if !self.roots.contains_key(&address) {
            self.make_room_for_a_session(address.account())?;
            if let Some(user) = address.user {
                let (born, idle_since) = (self.next_serial(), 0);
                self.users.entry(user).or_insert(User { born, idle_since });
            }
            let generation = self.begin(address, None);
            let root = Root {
                born: generation,
                generation,
                last_used: 0,
                secret: None,
            };
            self.roots.insert(address, root);
        }
        Ok(self.touch(address).unwrap())
    }

    fn use_session(
        &mut self,
        address: Address,
        born: Serial,
        control: Control,
    ) -> Result<(), ErrorKind> {
        if self.roots.get(&address).is_none_or(|it| it.born != born) {
            return match control {
                Control::End => Ok(()),
                _ => Err(ErrorKind::Stale),
            };
        }
        let &mut Root {
            generation, secret, ..
        } = self.touch(address).unwrap();
        match control {
            Control::Sample => self.handles.push(Handle::Run(generation)),
            Control::Rotate(secret) => self.renew(address, DropReason::Revoked, Some(secret)),
            Control::Revoke => self.renew(address, DropReason::Revoked, None),
            Control::Clear => self.renew(address, DropReason::Cleared, secret),
            Control::End => self.end_root(address, DropReason::Ended),
        }
        Ok(())
    }

    fn renew(&mut self, address: Address, reason: DropReason, secret: Option<u8>) {
        self.end_tree(self.roots[&address].generation, reason);
        let generation = self.begin(address, None);
        let root = self.touch(address).unwrap();
        (root.generation, root.secret) = (generation, secret);
    }

    fn roots_of(&self, user: u8) -> Vec<Address> {
        let addresses = self.roots.keys().copied();
        addresses.filter(|it| it.user == Some(user)).collect()
    }

    /// The bytes of one account, or of all.
    fn bytes(&self, account: Option<Account>) -> usize {
        let account_of = |owner| match owner {
            Owner::Generation(serial) => self.generations[&serial].address.account(),
            Owner::User(user) => Account::User(user),
        };
        self.values
            .iter()
            .filter(|((owner, _), _)| account.is_none_or(|it| it == account_of(*owner)))
            .map(|(_, marks)| self.empty_value_bytes + marks.len() * MARK_BYTES)
            .sum()
    }
}
