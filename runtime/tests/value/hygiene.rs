//! The derive must compile, without warnings, where no usual name means what it should.

#![no_implicit_prelude]
#![deny(warnings, unused_qualifications, unused_results)]
#![expect(dead_code, non_camel_case_types, non_upper_case_globals)]

struct bool;
struct usize;
struct Meter;
trait Send {}
trait Sync {}
mod core {}
mod session_scoped {}
const meter: () = ();
const field0: () = ();

mod facade {
    pub use ::session_scoped as inner;
}

fn size<T>(_: &T) -> ::core::primitive::usize {
    7
}

#[derive(::session_scoped::SessionValue)]
enum Plain<T> {
    Value(T),
    #[deprecated]
    Old(#[session_value(opaque)] Meter),
}

macro_rules! declare {
    ($name:ident, $field:ident: $ty:ty, $size:path) => {
        #[derive(facade::inner::SessionValue)]
        #[session_value(crate = facade::inner)]
        struct $name<T> {
            $field: $ty,
            #[session_value(size = $size)]
            sized: Meter,
        }
    };
}
declare!(Declared, meter: Plain<T>, size);

#[::core::prelude::v1::test]
fn the_derive_needs_no_names_from_its_surroundings() {
    let value = Declared {
        meter: Plain::Value(::std::boxed::Box::new(0_u32)),
        sized: Meter,
    };
    let size = ::session_scoped::Meter::heap_size(&value);
    ::core::assert_eq!(size, ::core::option::Option::Some(4 + 7));
}
