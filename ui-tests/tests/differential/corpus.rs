//! Handler bodies that use scoped fields in as many ways as we could think of.

#![allow(
    clippy::pedantic,
    clippy::style,
    clippy::complexity,
    reason = "odd code is the point"
)]

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::{Display, Write};
use std::mem;

use session_scoped::{Run, SessionValue};
use tokio::task::yield_now;

pub type Reply = Result<String, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Debug, Default, SessionValue)]
pub struct Point {
    x: u32,
    y: u32,
}

impl Point {
    fn sum(&self) -> u32 {
        self.x + self.y
    }

    fn shift(&mut self, by: u32) {
        self.x += by;
    }

    /// The name is that of a method that only reads.
    fn get(&mut self) -> u32 {
        self.y += 1;
        self.y
    }
}

#[derive(Clone, Debug, Default, SessionValue)]
pub enum Phase {
    #[default]
    Idle,
    Busy {
        steps: Vec<u32>,
    },
    Done(u32),
}

macro_rules! twice_over {
    ($statement:expr) => {
        $statement;
        $statement;
    };
}

macro_rules! double {
    ($place:expr) => {
        $place = ($place * 2) % 1000
    };
}

/// Adds one to a counter when it is dropped.
struct Bump<'a>(&'a mut u32);

impl Drop for Bump<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
    }
}

fn show(value: impl std::fmt::Debug) -> Reply {
    Ok(format!("{value:?}"))
}

variants! {
    ordinary {
        base: u32,
    }
    session {
        count: u32,
        flag: bool,
        text: String,
        items: Vec<u32>,
        spare: Vec<u32>,
        queue: VecDeque<u32>,
        map: BTreeMap<u32, Vec<u32>>,
        set: BTreeSet<u32>,
        maybe: Option<String>,
        pair: (u32, (u32, String)),
        grid: [[u32; 3]; 3],
        boxed: Box<u32>,
        point: Point,
        phase: Phase,
        r#type: u32,
    }
    helpers {
        fn push(&mut self, n: u32) -> usize {
            self.items.push(n);
            self.items.len()
        }
        fn total(&self) -> u32 {
            self.items.iter().sum::<u32>() + self.base
        }
        fn last_mut(&mut self) -> Option<&mut u32> {
            self.items.last_mut()
        }
        fn evens(&self) -> impl Iterator<Item = &u32> {
            self.items.iter().filter(|n| *n % 2 == 0)
        }
        fn count_down(&mut self, n: u32) -> u32 {
            self.count += 1;
            if n == 0 { self.total() } else { self.count_down(n / 2) }
        }
        fn longest(&mut self) -> usize {
            self.items.len().max(self.text.len())
        }
        #[reads(point)]
        fn distance(&mut self) -> u32 {
            self.point.sum()
        }
        @async fn slow_push(&mut self, n: u32) -> usize {
            yield_now().await;
            self.queue.push_back(n);
            self.push(n)
        }
    }
    handlers {
        async fn everything(&self, run: &Run, _n: u32) -> Reply {
            show((
                (self.count, self.flag, &self.text, &self.items, &self.spare, &self.queue),
                (&self.map, &self.set, &self.maybe, &self.pair, self.grid, &self.boxed),
                (&self.point, &self.phase, self.r#type),
            ))
        }
        async fn assign(&mut self, run: &Run, n: u32) -> Reply {
            self.count = n;
            show(self.count)
        }
        async fn compound_assign(&mut self, run: &Run, n: u32) -> Reply {
            self.count += n;
            self.count <<= 1;
            self.count ^= 5;
            self.count %= 1000;
            show(self.count)
        }
        async fn operators(&self, run: &Run, n: u32) -> Reply {
            show((n*self.count, n/(self.count+1), !self.flag, -(self.count as i64), n<self.count, n&self.count))
        }
        async fn after_a_block(&mut self, run: &Run, n: u32) -> Reply {
            if n > 5 { self.flag = !self.flag } else { self.count += 1 }
            self.count += 2;
            match n { 0 => {} _ => {} }
            self.items.push(n);
            show(self.flag)
        }
        async fn two_phase_borrow(&mut self, run: &Run, _n: u32) -> Reply {
            self.items.push(self.items.len() as u32);
            show(&self.items)
        }
        async fn disjoint_fields(&mut self, run: &Run, n: u32) -> Reply {
            let (items, spare) = (&mut self.items, &mut self.spare);
            items.push(n);
            spare.extend(items.first());
            show(spare)
        }
        async fn disjoint_parts(&mut self, run: &Run, n: u32) -> Reply {
            let (x, y) = (&mut self.point.x, &mut self.point.y);
            *x += n;
            *y += *x;
            show(&self.point)
        }
        async fn disjoint_captures(&mut self, run: &Run, n: u32) -> Reply {
            let mut right = || self.point.x += n;
            let mut up = || self.point.y += 1;
            right();
            up();
            right();
            show(&self.point)
        }
        async fn swap_fields(&mut self, run: &Run, _n: u32) -> Reply {
            mem::swap(&mut self.items, &mut self.spare);
            show(self.items.len())
        }
        async fn take_field(&mut self, run: &Run, _n: u32) -> Reply {
            Ok(mem::take(&mut self.text))
        }
        async fn destructuring_assignment(&mut self, run: &Run, n: u32) -> Reply {
            (self.count, self.point.x) = (self.point.x, n);
            [self.pair.0, _] = [self.count, n];
            show(self.count)
        }
        async fn tuple_parts(&mut self, run: &Run, n: u32) -> Reply {
            self.pair.0 += n;
            self.pair.1.0 += self.pair.0;
            self.pair.1.1.push('x');
            show(&self.pair)
        }
        async fn index(&mut self, run: &Run, n: u32) -> Reply {
            self.grid[n as usize % 3][self.count as usize % 3] += n;
            show(self.grid)
        }
        async fn ranges(&self, run: &Run, n: u32) -> Reply {
            show((self.count..n, n..=self.count, ..self.count, &self.items[..self.items.len() / 2]))
        }
        async fn through_a_box(&mut self, run: &Run, n: u32) -> Reply {
            *self.boxed += n;
            show(*self.boxed * 2)
        }
        async fn raw_name(&mut self, run: &Run, n: u32) -> Reply {
            self.r#type += n;
            self.r#count += 1;
            show(self.r#type)
        }
        async fn borrow_across_await(&mut self, run: &Run, n: u32) -> Reply {
            let items = &mut self.items;
            items.push(n);
            yield_now().await;
            items.push(n + 1);
            show(items.len())
        }
        async fn await_in_argument(&mut self, run: &Run, n: u32) -> Reply {
            self.items.push(async { yield_now().await; n }.await);
            show(self.items.last())
        }
        async fn async_block(&mut self, run: &Run, n: u32) -> Reply {
            let later = async { self.count += n; self.count };
            show(later.await)
        }
        async fn async_closure(&mut self, run: &Run, n: u32) -> Reply {
            let mut add = async |n| { yield_now().await; self.set.insert(n) };
            show((add(n).await, add(n).await))
        }
        async fn joined(&mut self, run: &Run, n: u32) -> Reply {
            tokio::join!(
                async { yield_now().await; self.items.push(n) },
                async { self.text.push('j') },
            );
            show(&self.text)
        }
        async fn selected(&mut self, run: &Run, n: u32) -> Reply {
            tokio::select! {
                biased;
                Some(front) = async { self.queue.pop_front() }, if self.flag => show(front),
                () = yield_now() => { self.queue.push_back(n); show(self.queue.len()) }
            }
        }
        async fn closure_reads_another_field(&mut self, run: &Run, _n: u32) -> Reply {
            self.items.retain(|item| !self.set.contains(item));
            show(&self.items)
        }
        async fn move_closure(&self, run: &Run, n: u32) -> Reply {
            let sum = move || self.count + n + self.base;
            show((sum(), self.count))
        }
        async fn entry(&mut self, run: &Run, n: u32) -> Reply {
            self.map.entry(n % 3).or_default().push(self.count);
            show(&self.map[&(n % 3)])
        }
        async fn for_loops(&mut self, run: &Run, n: u32) -> Reply {
            for item in &mut self.items {
                *item = (*item + n) % 50;
            }
            for &item in &self.items {
                self.set.insert(item);
            }
            show(self.set.len())
        }
        async fn while_let(&mut self, run: &Run, _n: u32) -> Reply {
            while let Some(item) = self.queue.pop_front() {
                self.count += item;
            }
            show(self.count)
        }
        async fn labelled_break(&mut self, run: &Run, n: u32) -> Reply {
            show('search: loop {
                self.count += 1;
                if self.count % (n + 1) == 0 {
                    break 'search self.count;
                }
            })
        }
        async fn match_guard(&self, run: &Run, n: u32) -> Reply {
            show(match n {
                n if self.set.contains(&n) => "known",
                n if n < self.count && self.flag => "small",
                _ => "new",
            })
        }
        async fn state_machine(&mut self, run: &Run, n: u32) -> Reply {
            match self.phase {
                Phase::Idle => self.phase = Phase::Busy { steps: vec![n] },
                Phase::Busy { ref mut steps } if steps.len() < 2 => steps.push(n),
                Phase::Busy { ref steps } => self.phase = Phase::Done(steps.iter().sum()),
                Phase::Done(total) => (self.count, self.phase) = (total, Phase::Idle),
            }
            show(&self.phase)
        }
        async fn let_else(&mut self, run: &Run, n: u32) -> Reply {
            let Some(text) = &mut self.maybe else {
                self.maybe = Some(n.to_string());
                return Ok("started".into());
            };
            text.push('+');
            show(text)
        }
        async fn let_chain(&mut self, run: &Run, n: u32) -> Reply {
            if let Some(text) = &self.maybe && text.len() > n as usize && self.flag {
                return show(self.maybe.take());
            }
            show(self.flag)
        }
        async fn place_pattern(&mut self, run: &Run, n: u32) -> Reply {
            let Point { ref mut x, y } = self.point;
            *x = (y + n) % 100;
            show(self.point.x)
        }
        async fn struct_update(&mut self, run: &Run, n: u32) -> Reply {
            self.point = Point { x: n, ..self.point };
            show(&self.point)
        }
        async fn question_mark(&mut self, run: &Run, n: u32) -> Reply {
            self.text.push(if n == 0 { 'x' } else { '1' });
            self.count = self.text.parse::<u16>()?.into();
            show(self.count)
        }
        async fn error_after_write(&mut self, run: &Run, n: u32) -> Reply {
            self.count += 1;
            if n % 2 == 1 {
                return Err("odd".into());
            }
            show(self.count)
        }
        async fn panic_after_write(&mut self, run: &Run, n: u32) -> Reply {
            self.items.push(n);
            if n > 8 {
                std::panic::resume_unwind(Box::new("too large"));
            }
            show(n)
        }
        async fn cancelled_after_write(&mut self, run: &Run, n: u32) -> Reply {
            self.text.push('c');
            let _bump = Bump(&mut self.count);
            if n > 6 {
                std::future::pending::<()>().await;
            }
            show(&self.text)
        }
        async fn destructor_writes(&mut self, run: &Run, _n: u32) -> Reply {
            let before = self.count;
            let _bump = Bump(&mut self.count);
            show(before)
        }
        async fn formatting(&mut self, run: &Run, n: u32) -> Reply {
            write!(self.text, "{}", n)?;
            Ok(format!("{:>1$} {text} self.count", self.count, self.items.len(), text = self.text))
        }
        async fn std_macros(&self, run: &Run, n: u32) -> Reply {
            assert!(self.items.len() <= self.items.capacity());
            show((matches!(self.phase, Phase::Done(total) if total > n), vec![self.count; 2]))
        }
        async fn own_macros(&mut self, run: &Run, n: u32) -> Reply {
            macro_rules! add {
                ($n:expr) => { self.count += $n };
            }
            add!(n);
            twice_over!(self.items.push(n));
            show(self.count)
        }
        async fn nested_items(&mut self, run: &Run, n: u32) -> Reply {
            struct Local { count: u32 }
            impl Local {
                fn total(&self) -> u32 { self.count * 2 }
                fn get(&self) -> u32 { self.total() + self.count }
            }
            let get: fn(&Local) -> u32 = Local::get;
            self.count = get(&Local { count: n }) + self.count % 7;
            show(self.count)
        }
        async fn shadowed_names(&mut self, run: &Run, n: u32) -> Reply {
            let (count, self_count, run) = (n, n + 1, n + 2);
            self.count += count + self_count + run;
            show((count, self_count, self.count))
        }
        async fn coercions(&self, run: &Run, n: u32) -> Reply {
            let shown: &dyn Display = if n > 5 { &self.count } else { &self.text };
            let slice: &[u32] = &self.items;
            Ok(format!("{shown} {}", slice.len()))
        }
        async fn clone_is_of_the_value(&self, run: &Run, _n: u32) -> Reply {
            let mut copy = self.items.clone();
            copy.reverse();
            show((copy, size_of_val(&self.grid), self.grid.into_iter().next()))
        }
        async fn helper_with_field_argument(&mut self, run: &Run, _n: u32) -> Reply {
            show(self.push(self.items.len() as u32,))
        }
        async fn helper_in_helper_call(&mut self, run: &Run, _n: u32) -> Reply {
            show(self.push(self.total() % 10))
        }
        async fn helper_returns_borrow(&mut self, run: &Run, n: u32) -> Reply {
            if let Some(last) = self.last_mut() {
                *last += n;
            }
            show(self.evens().collect::<Vec<_>>())
        }
        async fn helper_recurses(&mut self, run: &Run, n: u32) -> Reply {
            show(Self::count_down(self, n))
        }
        async fn helper_awaits(&mut self, run: &Run, n: u32) -> Reply {
            show(self.slow_push(n).await)
        }
        async fn helper_in_closure(&self, run: &Run, n: u32) -> Reply {
            show((0..n).map(|step| self.total() + step).max())
        }
        async fn only_reads_by_known_methods(&mut self, run: &Run, n: u32) -> Reply {
            yield_now().await;
            show((self.items.get(n as usize), self.map.contains_key(&n), self.pair.1.1.trim(), self.count.checked_sub(n)))
        }
        async fn only_reads_places(&mut self, run: &Run, n: u32) -> Reply {
            yield_now().await;
            let (copy, borrow) = (self.grid[0][n as usize % 3], &self.queue);
            let Point { x, .. } = self.point;
            if !(self.flag) && (self.count + n).is_power_of_two() {
                return show((*self.boxed).min(x));
            }
            show((copy, borrow, n * *self.boxed, self.count == n))
        }
        async fn only_reads_in_patterns(&mut self, run: &Run, _n: u32) -> Reply {
            yield_now().await;
            match self.phase {
                Phase::Busy { ref steps } => show(steps),
                _ => show(matches!(self.maybe, Some(ref text) if text.len() > 1)),
            }
        }
        async fn only_reads_in_macros(&mut self, run: &Run, _n: u32) -> Reply {
            let mut text = String::new();
            write!(text, "{}", self.text)?;
            tokio::select! {
                () = yield_now() => Ok(format!("{text} {} {:?}", self.count, &self.set)),
            }
        }
        async fn only_reads_through_helpers(&mut self, run: &Run, _n: u32) -> Reply {
            yield_now().await;
            show((self.total(), self.longest(), self.distance()))
        }
        #[reads(point)]
        async fn only_reads_as_declared(&mut self, run: &Run, _n: u32) -> Reply {
            yield_now().await;
            show(self.point.sum())
        }
        #[writes(point)]
        async fn writes_as_declared(&mut self, run: &Run, n: u32) -> Reply {
            yield_now().await;
            self.point.shift(n);
            show(self.point.x)
        }
        #[writes(point)]
        async fn writes_by_a_misleading_name(&mut self, run: &Run, _n: u32) -> Reply {
            show(self.point.get())
        }
        async fn unclear_and_cannot_suspend(&mut self, run: &Run, n: u32) -> Reply {
            let unpolled = async { yield_now().await };
            drop(unpolled);
            self.point.shift(n);
            show(self.point.x)
        }
        async fn unclear_beside_a_write(&mut self, run: &Run, n: u32) -> Reply {
            yield_now().await;
            self.point.y = n;
            show(self.point.sum())
        }
        #[writes(count)]
        async fn writes_in_an_unknown_macro(&mut self, run: &Run, _n: u32) -> Reply {
            double!(self.count);
            show(self.count)
        }
        async fn writes_through_parentheses(&mut self, run: &Run, n: u32) -> Reply {
            yield_now().await;
            (self.items).push(n);
            *(&mut *self.boxed) += 1;
            (self.point.x) = n;
            (*self.queue.make_contiguous()).reverse();
            show(self.items.len())
        }
        async fn writes_one_and_reads_another(&mut self, run: &Run, _n: u32) -> Reply {
            yield_now().await;
            self.count = self.items.len() as u32;
            show(self.count)
        }
        async fn handlers_in_turn(&mut self, run: &Run, n: u32) -> Reply {
            self.assign(run, n).await?;
            self.compound_assign(run, n).await
        }
        async fn handler_with_other_fields(&mut self, run: &Run, n: u32) -> Reply {
            self.text = self.assign(run, n).await?;
            show(&self.text)
        }
    }
}
