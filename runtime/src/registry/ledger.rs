//! Which sessions and users exist. One lock guards it, which makes each life-cycle step atomic.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::address::Addressed;
use super::clock::Micros;
use super::idle_order::IdleOrder;
use super::{Address, Generation, Life, Namespace, Registry};
use crate::DropReason;
use crate::cleanup::Ended;

#[derive(Default)]
pub(super) struct Ledger {
    pub phase: Phase,
    /// Every root session, and every user that has none.
    pub order: IdleOrder,
    pub users: BTreeMap<Box<str>, Account>,
    /// Roots and children.
    pub sessions: usize,
    /// Users that have values and no session.
    pub idle_users: usize,
    last_serial: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    Open,
    /// The last `Sessions` is gone. A session lasts only as long as its handles.
    Orphaned,
    Closed,
}

pub(super) struct Account {
    pub generation: Arc<Generation>,
    pub roots: IdleOrder,
}

impl Ledger {
    pub fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    /// The live generation of `life`, unless it has ended.
    pub fn current(&self, life: &Arc<Life>) -> Option<Arc<Generation>> {
        if life.is_user() {
            let user = &self.users.get(&*life.id)?.generation;
            Arc::ptr_eq(&user.life, life).then(|| Arc::clone(user))
        } else {
            life.registry.current_root(life)
        }
    }

    fn begin(
        &mut self,
        registry: &Arc<Registry>,
        address: Address<'_>,
        user: Option<Arc<Generation>>,
        now: Micros,
    ) -> Arc<Generation> {
        let serial = self.next_serial();
        #[expect(clippy::cast_possible_truncation, reason = "it only breaks ties")]
        Generation::new(
            Life::new(registry, address, user, serial as u32, now),
            serial,
        )
    }

    pub fn add_root(
        &mut self,
        registry: &Arc<Registry>,
        address: Address<'_>,
        now: Micros,
    ) -> Arc<Generation> {
        let user = address.user.map(|id| self.activate_user(registry, id, now));
        let root = self.begin(registry, address, user, now);
        self.count_sessions(&root.life);
        self.file(&root.life, false);
        let added = registry
            .roots
            .insert_sync(Addressed(Arc::clone(&root.life)), Arc::clone(&root));
        debug_assert!(added.is_ok(), "only the ledger's holder adds to the map");
        root
    }

    /// Finds or makes the user that is about to get a session.
    fn activate_user(
        &mut self,
        registry: &Arc<Registry>,
        id: &str,
        now: Micros,
    ) -> Arc<Generation> {
        if let Some(account) = self.users.get(id) {
            let user = Arc::clone(&account.generation);
            self.unfile_user(&user.life);
            return user;
        }
        let address = Address {
            namespace: Namespace::User,
            user: None,
            id,
        };
        let user = self.begin(registry, address, None, now);
        let account = Account {
            generation: Arc::clone(&user),
            roots: IdleOrder::default(),
        };
        self.users.insert(id.into(), account);
        user
    }

    pub fn add_child(&mut self, parent: &Arc<Generation>) -> Arc<Generation> {
        let child = Generation::child_of(parent, self.next_serial());
        parent
            .extras()
            .children
            .lock()
            .insert(child.serial, Arc::clone(&child));
        self.count_sessions(&child.life);
        child
    }

    pub fn count_sessions(&mut self, life: &Arc<Life>) {
        self.sessions += 1;
        life.account().sessions.fetch_add(1, Relaxed);
    }

    /// Ends `top` and its descendants, deepest first, so no child is ever live under a stale parent.
    pub fn end_tree(&mut self, top: &Arc<Generation>, reason: DropReason, ended: &mut Ended) {
        let first = ended.generations.len();
        top.collect_tree(&mut ended.generations);
        let tree = &mut ended.generations[first..];
        tree.reverse();
        for member in &*tree {
            let is_top = Arc::ptr_eq(member, top);
            member.mark_ended(if is_top {
                reason
            } else {
                DropReason::ParentEnded
            });
            if let Some(parent) = member.parent() {
                parent.extras().children.lock().remove(&member.serial);
            }
            member.life.account().sessions.fetch_sub(1, Relaxed);
        }
        self.sessions -= tree.len();
        ended.hold_back_ancestors(top);
    }

    /// Ends a root session, or a user with all of its sessions.
    pub fn end(&mut self, generation: &Arc<Generation>, reason: DropReason, ended: &mut Ended) {
        let life = &generation.life;
        if life.is_user() {
            self.end_roots_of(&life.id, reason, ended);
            self.unfile_user(life);
            self.users.remove(&*life.id);
            generation.mark_ended(reason);
            ended.generations.push(Arc::clone(generation));
        } else {
            self.remove_root(generation, reason, ended);
            if let Some(user) = &life.user {
                self.rest_user(user, ended);
            }
        }
    }

    pub fn end_roots_of(&mut self, user: &str, reason: DropReason, ended: &mut Ended) {
        let first_root =
            |ledger: &Self| ledger.current(&ledger.users.get(user)?.roots.first()?.life);
        while let Some(root) = first_root(self) {
            self.remove_root(&root, reason, ended);
        }
    }

    fn remove_root(&mut self, root: &Arc<Generation>, reason: DropReason, ended: &mut Ended) {
        self.end_tree(root, reason, ended);
        self.unfile(&root.life);
        root.registry().roots.remove_sync(&root.life.address());
    }

    /// If `user` has just lost its last session: starts its idle time, or drops it if it is empty.
    pub fn rest_user(&mut self, user: &Arc<Generation>, ended: &mut Ended) {
        if user.life.sessions.load(Relaxed) != 0 {
            return;
        }
        if user.has_no_values() {
            return self.end(user, DropReason::Ended, ended);
        }
        let now = user.registry().clock.now();
        user.life.activity.mark_used(now);
        user.life.filed_at.store(now, Relaxed);
        self.order.insert(&user.life, false);
        self.idle_users += 1;
    }

    fn unfile_user(&mut self, user: &Arc<Life>) {
        if user.sessions.load(Relaxed) == 0 && self.order.remove(user) {
            self.idle_users -= 1;
        }
    }

    fn roots_beside(&mut self, life: &Life) -> Option<&mut IdleOrder> {
        Some(&mut self.users.get_mut(&*life.user.as_ref()?.life.id)?.roots)
    }

    fn file(&mut self, life: &Arc<Life>, parked: bool) {
        self.order.insert(life, parked);
        if let Some(roots) = self.roots_beside(life) {
            roots.insert(life, parked);
        }
    }

    fn unfile(&mut self, life: &Arc<Life>) -> bool {
        let was_filed = self.order.remove(life);
        if was_filed && let Some(roots) = self.roots_beside(life) {
            roots.remove(life);
        }
        was_filed
    }

    /// Moves `life` in the idle order, unless it has ended.
    pub fn refile(&mut self, life: &Arc<Life>, at: Micros, parked: bool) {
        life.parked.store(parked, SeqCst);
        if self.unfile(life) {
            life.filed_at.store(at, Relaxed);
            self.file(life, parked);
        }
    }
}
