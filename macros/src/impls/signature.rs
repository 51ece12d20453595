//! What a method's signature says: its receiver, its run and its return type.

use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, Ident, Lifetime, Pat, PatType, ReceiverKind, ReturnType, Signature, Token, Type,
    parse_quote,
};

use crate::syntax::{bare_type, type_name};

/// A receiver that borrows: `&self`, `&'a mut self` or `self: &Self`.
#[derive(Clone)]
pub struct Borrow {
    pub and: Token![&],
    pub lifetime: Option<Lifetime>,
    pub mutable: bool,
}

impl Borrow {
    pub fn of(sig: &Signature) -> Option<Self> {
        let receiver = sig.receiver()?;
        let (and, lifetime, mutability) = match &receiver.kind {
            ReceiverKind::Reference(and, lifetime, mutability) => (and, lifetime, mutability),
            ReceiverKind::Typed(_, ty) => match bare_type(ty) {
                Type::Reference(ty) if type_name(&ty.elem).is_some_and(|name| name == "Self") => {
                    (&ty.and_token, &ty.lifetime, &ty.mutability)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Self {
            and: *and,
            lifetime: lifetime.clone(),
            mutable: mutability.is_some(),
        })
    }

    /// Makes the receiver of `sig` `&self`: the runtime's lock gives the exclusive access.
    pub fn share(&self, sig: &mut Signature) {
        if let Some(FnArg::Receiver(receiver)) = sig.inputs.first_mut() {
            receiver.mutability = None;
            receiver.kind = ReceiverKind::Reference(self.and, self.lifetime.clone(), None);
        }
    }
}

/// The parameters after the receiver.
pub fn parameters(sig: &Signature) -> impl Iterator<Item = &PatType> {
    sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(parameter),
        FnArg::Receiver(_) => None,
    })
}

/// The name that a parameter binds, if its pattern is just that.
pub fn binding(parameter: &PatType) -> Option<&Ident> {
    match &*parameter.pat {
        Pat::Ident(pat) if pat.by_ref.is_none() => Some(&pat.ident),
        _ => None,
    }
}

pub fn is_run(parameter: &PatType) -> bool {
    matches!(
        bare_type(&parameter.ty),
        Type::Reference(ty) if ty.mutability.is_none() && type_name(&ty.elem).is_some_and(|name| name == "Run")
    )
}

/// The position among [`parameters`] of the only `&Run`, or else of the one called `run`.
pub fn run_position(sig: &Signature) -> Option<usize> {
    let runs: Vec<_> = parameters(sig)
        .enumerate()
        .filter(|(_, p)| is_run(p))
        .collect();
    let is_chosen =
        |run: &PatType| runs.len() == 1 || binding(run).is_some_and(|name| name == "run");
    runs.iter()
        .find(|(_, run)| is_chosen(run))
        .map(|(position, _)| *position)
}

/// Whether a return type is a `Result`, as far as its spelling tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Result,
    /// A name that may be an alias of one.
    Unknown,
    Other,
}

impl Returns {
    pub fn of(sig: &Signature) -> Self {
        const OTHERS: &[&str] = &[
            "Box", "Option", "Self", "String", "Vec", "bool", "u64", "usize",
        ];
        let ReturnType::Type(_, ty) = &sig.output else {
            return Self::Other;
        };
        match type_name(ty) {
            Some(name) if name == "Result" => Self::Result,
            Some(name) if !OTHERS.iter().any(|other| name == other) => Self::Unknown,
            None if matches!(bare_type(ty), Type::Macro(_)) => Self::Unknown,
            _ => Self::Other,
        }
    }
}

/// The return type as an expression can name it, with `_` for each `impl Trait`.
pub fn nameable_output(sig: &Signature) -> Type {
    struct InferImplTrait;
    impl VisitMut for InferImplTrait {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = parse_quote!(_),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let ReturnType::Type(_, ty) = &sig.output else {
        return parse_quote!(());
    };
    let mut ty = Type::clone(ty);
    InferImplTrait.visit_type_mut(&mut ty);
    ty
}

/// Whether `#[async_trait]` ran before this macro and has already boxed the method.
pub fn is_boxed_by_async_trait(sig: &Signature) -> bool {
    let mut lifetimes = sig.generics.lifetimes();
    lifetimes.any(|param| param.lifetime.ident == "async_trait")
}
