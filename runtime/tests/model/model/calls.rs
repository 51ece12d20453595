//! What can be done with a run.

use session_scoped::{DropReason, ErrorKind};

use super::{Account, Generation, Handle, Model, Owner, Serial};
use crate::operation::{Answer, Field, MAX_MARKS, Use};

type Place = (Owner, Field);

impl Model {
    pub(super) fn use_run(&mut self, run: Serial, action: Use) -> Answer {
        let Some(&Generation { address, parent }) = self.generations.get(&run) else {
            return match action {
                Use::Inject => Ok(None),
                _ => Err(ErrorKind::Stale),
            };
        };
        self.caller = Some(run);
        let secret = self.roots[&address].secret;
        match action {
            Use::AddCredential(_) if parent.is_some() => return Err(ErrorKind::NotRoot),
            Use::AddCredential(_) if secret.is_some() => return Err(ErrorKind::Conflict),
            Use::Outbound | Use::Refresh(_) if secret.is_none() => {
                return Err(ErrorKind::NoCredential);
            }
            _ => {}
        }
        let root = self.touch(address).unwrap();
        if let Use::AddCredential(secret) | Use::Refresh(secret) = action {
            root.secret = Some(secret);
        }
        let root = Owner::Generation(root.generation);
        let place = |field| match field {
            Field::Isolated | Field::Copied => Ok((Owner::Generation(run), field)),
            Field::Shared => Ok((root, field)),
            Field::User => Ok((Owner::User(address.user.ok_or(ErrorKind::NoUser)?), field)),
        };
        let account = address.account();
        Ok(match action {
            Use::Write(field, mark, n) => {
                Some(self.write(account, place(field)?, &vec![mark; n])?)
            }
            Use::Read(field) => Some(self.read(account, place(field)?)?),
            Use::Peek(field) => self.values.get(&place(field)?).cloned(),
            Use::Inject => self.values.get(&place(Field::Copied)?).cloned(),
            Use::Reset(field) => {
                let place = place(field)?;
                self.drop_values(DropReason::Reset, |owner, field| (owner, field) == place);
                None
            }
            Use::Child => self.child(run).map(|()| None)?,
            Use::Outbound => secret.map(|secret| vec![secret]),
            Use::AddCredential(_) | Use::Refresh(_) => None,
        })
    }

    fn read(&mut self, account: Account, place: Place) -> Result<Vec<u8>, ErrorKind> {
        if !self.values.contains_key(&place) {
            self.make_room_for_bytes(account)?;
            self.store(account, place, Vec::new());
        }
        Ok(self.values[&place].clone())
    }

    fn write(&mut self, account: Account, place: Place, more: &[u8]) -> Result<Vec<u8>, ErrorKind> {
        let mut marks = self.read(account, place)?;
        if marks.len() > MAX_MARKS {
            return Err(ErrorKind::TooLarge);
        }
        self.make_room_for_bytes(account)?;
        marks.extend(more);
        let is_trimmed = place.1 == Field::Shared && marks.len() > MAX_MARKS;
        let first_kept = if is_trimmed { marks.len() - 1 } else { 0 };
        self.store(account, place, marks[first_kept..].to_vec());
        Ok(marks)
    }

    fn child(&mut self, parent: Serial) -> Result<(), ErrorKind> {
        let address = self.generations[&parent].address;
        let lineage = std::iter::successors(Some(parent), |it| self.generations[it].parent);
        if lineage.count() > self.limits.depth {
            return Err(ErrorKind::Full);
        }
        self.make_room_for_bytes(address.account())?;
        self.make_room_for_a_session(address.account())?;
        let child = self.begin(address, Some(parent));
        let copied = |serial| (Owner::Generation(serial), Field::Copied);
        if let Some(marks) = self.values.get(&copied(parent)).cloned() {
            self.store(address.account(), copied(child), marks);
        }
        self.handles
            .extend([Handle::Child(child), Handle::Run(child)]);
        Ok(())
    }

    fn store(&mut self, account: Account, place: Place, marks: Vec<u8>) {
        self.values.insert(place, marks);
        if self.is_over(Some(account)) || self.is_over(None) {
            self.crossed = Some(account);
        }
    }
}
