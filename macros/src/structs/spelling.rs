//! What a type's spelling gives away. An alias hides all of it.

use syn::visit::{self, Visit};
use syn::{Ident, Lifetime, Path, PathArguments, PathSegment, Type};

use crate::syntax;

const CELLS: &[&str] = &[
    "ArcSwap",
    "ArcSwapAny",
    "ArcSwapOption",
    "Atomic",
    "Cell",
    "DashMap",
    "DashSet",
    "OnceCell",
    "OnceLock",
    "ReentrantLock",
    "ShardedLock",
    "SkipMap",
    "SkipSet",
    "UnsafeCell",
];
const CELL_SUFFIXES: &[&str] = &["Mutex", "RwLock", "RefCell", "AtomicCell", "AtomicPtr"];
const CONCURRENT_CRATES: &[&str] = &[
    "flurry",
    "mini_moka",
    "moka",
    "papaya",
    "quick_cache",
    "scc",
];
const HANDLES: &[&str] = &["Capability", "Credential", "Run", "Session"];

/// The first lock, cell, atomic or concurrent map in `ty`.
pub fn mutable_state(ty: &Type) -> Option<&Ident> {
    find(ty, |path, last| {
        let name = last.ident.to_string();
        let from_crate = |krate: &&str| path.segments[0].ident == krate;
        // Without `<T>`, a `Cell` is more likely a spreadsheet's.
        let is_cell =
            CELLS.contains(&name.as_str()) || CELL_SUFFIXES.iter().any(|s| name.ends_with(s));
        is_cell && is_generic(last) || is_atomic(&name) || CONCURRENT_CRATES.iter().any(from_crate)
    })
}

/// The first `Rc` or `RefCell` in `ty`. A `Mutex` around a `RefCell` makes it `Sync` again.
pub fn single_threaded(ty: &Type) -> Option<&Ident> {
    let named = |names: &[&str]| {
        find(ty, |_, last| {
            is_generic(last) && names.iter().any(|name| last.ident == name)
        })
    };
    named(&["Rc"]).or_else(|| named(&["RefCell"]).filter(|_| named(&["Mutex"]).is_none()))
}

/// Whether `ty` has the name of a handle in it. The type may still be the user's own.
pub fn names_handle(ty: &Type) -> bool {
    find(ty, |_, last| HANDLES.iter().any(|name| last.ident == name)).is_some()
}

pub fn is_scoped(ty: &Type) -> bool {
    syntax::type_name(ty).is_some_and(|name| name == "Scoped")
}

/// The first lifetime in `ty` other than `'static`.
pub fn borrow(ty: &Type) -> Option<&Lifetime> {
    Contents::of(ty)
        .lifetimes
        .into_iter()
        .find(|lifetime| lifetime.ident != "static")
}

fn is_generic(segment: &PathSegment) -> bool {
    matches!(segment.arguments, PathArguments::AngleBracketed(_))
}

/// `AtomicBool`, `AtomicUsize` or `AtomicF32`, but not `AtomicFile`.
fn is_atomic(name: &str) -> bool {
    name.strip_prefix("Atomic").is_some_and(|rest| {
        let bits = rest.strip_prefix(['I', 'U', 'F']);
        rest == "Bool" || bits.is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok())
    })
}

fn find(ty: &Type, test: impl Fn(&Path, &PathSegment) -> bool) -> Option<&Ident> {
    Contents::of(ty).paths.into_iter().find_map(|path| {
        let last = path.segments.last()?;
        test(path, last).then_some(&last.ident)
    })
}

/// The parts of a type that a value of it holds, outermost first.
#[derive(Default)]
struct Contents<'a> {
    paths: Vec<&'a Path>,
    lifetimes: Vec<&'a Lifetime>,
}

impl<'a> Contents<'a> {
    fn of(ty: &'a Type) -> Self {
        let mut contents = Self::default();
        contents.visit_type(ty);
        contents
    }
}

impl<'a> Visit<'a> for Contents<'a> {
    fn visit_type(&mut self, ty: &'a Type) {
        let is_phantom = syntax::type_name(ty).is_some_and(|name| name == "PhantomData");
        match ty {
            // These only mention other types.
            Type::FnPtr(_) | Type::TraitObject(_) => {}
            _ if is_phantom || is_scoped(ty) => {}
            Type::Path(path) => {
                self.paths.push(&path.path);
                visit::visit_type(self, ty);
            }
            _ => visit::visit_type(self, ty),
        }
    }

    fn visit_lifetime(&mut self, lifetime: &'a Lifetime) {
        self.lifetimes.push(lifetime);
    }
}
