//! How sessions, users and values end.

use session_scoped::{DropReason, ErrorKind};

use super::{Account, Handle, Model, Owner, Serial};
use crate::operation::{Address, EVICT_AFTER_MS, Field, Hook, IDLE_TTL_MS};

/// What can expire or be evicted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Idler {
    Root(Address),
    /// One with no session.
    User(u8),
}

impl Model {
    pub(super) fn drop_values(&mut self, reason: DropReason, goes: impl Fn(Owner, Field) -> bool) {
        let gone = self
            .values
            .extract_if(.., |&(owner, field), _| goes(owner, field));
        for ((owner, field), marks) in gone {
            let (user, session, is_child) = match owner {
                Owner::User(user) => (Some(user), None, false),
                Owner::Generation(serial) => {
                    let it = self.generations[&serial];
                    (it.address.user, Some(it.address.id), it.parent.is_some())
                }
            };
            let reason = format!("{reason:?}");
            self.hooks.push(Hook {
                field,
                marks,
                reason,
                user,
                session,
                is_child,
            });
        }
    }

    pub(super) fn end_tree(&mut self, top: Serial, reason: DropReason) {
        while let Some((&child, _)) = self
            .generations
            .iter()
            .find(|(_, it)| it.parent == Some(top))
        {
            self.end_tree(child, DropReason::ParentEnded);
        }
        self.drop_values(reason, |owner, _| owner == Owner::Generation(top));
        self.generations.remove(&top);
    }

    pub(super) fn end_root(&mut self, address: Address, reason: DropReason) {
        let root = self.roots.remove(&address).unwrap();
        self.end_tree(root.generation, reason);
        if let Some(user) = address.user.and_then(|it| self.users.get_mut(&it)) {
            user.idle_since = self.now;
        }
        self.forget_empty_users();
    }

    pub(super) fn end_sessions(&mut self, user: u8, reason: DropReason) {
        for address in self.roots_of(user) {
            self.end_root(address, reason);
        }
    }

    pub(super) fn end_user(&mut self, user: u8, reason: DropReason) {
        self.end_sessions(user, reason);
        self.drop_values(reason, |owner, _| owner == Owner::User(user));
        self.users.remove(&user);
    }

    pub(super) fn forget_empty_users(&mut self) {
        self.users.retain(|&user, _| {
            self.values.contains_key(&(Owner::User(user), Field::User))
                || self.roots.keys().any(|it| it.user == Some(user))
        });
    }

    pub(super) fn shut_down(&mut self) {
        self.closed = true;
        while let Some(idler) = self.idle_for(0).next() {
            self.end(idler, DropReason::Shutdown);
        }
    }

    pub(super) fn sweep(&mut self) {
        if let Some(account) = self.crossed.take() {
            self.relieve(Some(account));
        }
        for idler in self.idle_for(IDLE_TTL_MS) {
            self.end(idler, DropReason::Expired);
        }
        self.relieve(None);
    }

    pub(super) fn make_room_for_bytes(&mut self, account: Account) -> Result<(), ErrorKind> {
        let has_room = self.relieve(Some(account)) && self.relieve(None);
        has_room.then_some(()).ok_or(ErrorKind::Full)
    }

    pub(super) fn make_room_for_a_session(&mut self, account: Account) -> Result<(), ErrorKind> {
        let own = |model: &Self| {
            let all = model.generations.values();
            all.filter(|it| it.address.account() == account).count()
        };
        // A user with no session takes a place, which its next session takes over.
        let places = |model: &Self| {
            let others = model
                .users
                .keys()
                .filter(|&&it| Account::User(it) != account);
            model.generations.len() + others.filter(|&&it| model.roots_of(it).is_empty()).count()
        };
        let has_room = self.evict_while(Some(account), |it| own(it) >= it.limits.sessions_per_user)
            && self.evict_while(None, |it| places(it) >= it.limits.sessions);
        has_room.then_some(()).ok_or(ErrorKind::Full)
    }

    /// Whether one account, or the total, is past its byte limit.
    pub(super) fn is_over(&self, account: Option<Account>) -> bool {
        self.bytes(account)
            > account.map_or(self.limits.total_bytes, |_| self.limits.bytes_per_user)
    }

    fn relieve(&mut self, account: Option<Account>) -> bool {
        self.evict_while(account, |model| model.is_over(account))
    }

    /// Within one user's sessions, or among everything. False if the victims run out.
    fn evict_while(&mut self, within: Option<Account>, is_over: impl Fn(&Self) -> bool) -> bool {
        while is_over(self) {
            let victim = self.idle_for(EVICT_AFTER_MS).find(|&idler| match idler {
                Idler::User(_) => within.is_none(),
                Idler::Root(address) => {
                    within.is_none_or(|it| address.user.map(Account::User) == Some(it))
                        && !self.has_live_handle(address)
                }
            });
            let Some(victim) = victim else { return false };
            self.end(victim, DropReason::Evicted);
            self.evictions += 1;
        }
        true
    }

    fn has_live_handle(&self, address: Address) -> bool {
        let runs = self.handles.iter().filter_map(|it| it.generation());
        let mut live = runs
            .chain(self.caller)
            .filter_map(|it| self.generations.get(&it));
        live.any(|it| it.address == address)
            || (self.handles).contains(&Handle::Session(address, self.roots[&address].born))
    }

    /// Whatever has been idle for `time`, least recently used first.
    fn idle_for(&self, time: u64) -> impl Iterator<Item = Idler> + use<> {
        let roots = self.roots.iter();
        let users = self
            .users
            .iter()
            .filter(|(it, _)| self.roots_of(**it).is_empty());
        let mut idlers: Vec<_> = roots
            .map(|(&address, it)| (it.last_used, it.born, Idler::Root(address)))
            .chain(users.map(|(&user, it)| (it.idle_since, it.born, Idler::User(user))))
            .filter(|(since, ..)| self.now - since >= time)
            .collect();
        idlers.sort_unstable();
        idlers.into_iter().map(|(.., idler)| idler)
    }

    fn end(&mut self, idler: Idler, reason: DropReason) {
        match idler {
            Idler::Root(address) => self.end_root(address, reason),
            Idler::User(user) => self.end_user(user, reason),
        }
    }
}
