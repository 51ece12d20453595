//! Compiles one definition of a tool without the macro, and with it for each kind of field.

/// Defines `Tool` and a `call` by name in `plain`, `session`, `resource`, `share` and `user`, and
/// `HANDLERS`, which has each one's name and signature.
macro_rules! variants {
    ($($definition:tt)*) => {
        plain_variant!($($definition)*);
        scoped_variant!(session #[session] $($definition)*);
        scoped_variant!(resource #[session(opaque)] $($definition)*);
        scoped_variant!(share #[session(inherit = share)] $($definition)*);
        scoped_variant!(user #[user] $($definition)*);
    };
}

macro_rules! plain_variant {
    (
        ordinary { $($ordinary:ident: $ordinary_type:ty,)* }
        session { $($field:ident: $field_type:ty,)* }
        helpers { $($(#$helper_attr:tt)* $(@$mark:ident)? fn $helper:ident $parameters:tt -> $output:ty $helper_body:block)* }
        handlers { $($(#$attr:tt)* async fn $handler:ident $signature:tt -> Reply $body:block)* }
    ) => {
        pub const HANDLERS: &[(&str, &str)] = &[$((stringify!($handler), stringify!($signature))),*];

        #[allow(unused_variables)]
        pub mod plain {
            use super::*;

            #[derive(Default)]
            pub struct Tool {
                $($ordinary: $ordinary_type,)*
                $($field: $field_type,)*
            }

            impl Tool {
                $($($mark)? fn $helper $parameters -> $output $helper_body)*
                $(async fn $handler $signature -> Reply $body)*
            }

            call_by_name!(&mut Tool, $($handler)*);
        }
    };
}

macro_rules! scoped_variant {
    (
        $module:ident #$kind:tt
        ordinary { $($ordinary:ident: $ordinary_type:ty,)* }
        session { $($field:ident: $field_type:ty,)* }
        helpers { $($(#$helper_attr:tt)* $(@$mark:ident)? fn $helper:ident $parameters:tt -> $output:ty $helper_body:block)* }
        handlers { $($(#$attr:tt)* async fn $handler:ident $signature:tt -> Reply $body:block)* }
    ) => {
        pub mod $module {
            use super::*;

            #[session_scoped::session_scoped]
            #[derive(Default)]
            pub struct Tool {
                $($ordinary: $ordinary_type,)*
                $(#$kind $field: $field_type,)*
            }

            #[session_scoped::session_scoped]
            impl Tool {
                $(#[helper] $(#$helper_attr)* $($mark)? fn $helper $parameters -> $output $helper_body)*
                $($(#$attr)* async fn $handler $signature -> Reply $body)*

                #[allow(dead_code, reason = "only some kinds are tested beside a holder")]
                pub async fn hold_everything(&mut self, run: &Run) -> Reply {
                    $(let _ = &mut self.$field;)*
                    std::future::pending().await
                }
            }

            call_by_name!(&Tool, $($handler)*);
        }
    };
}

macro_rules! call_by_name {
    ($tool:ty, $($handler:ident)*) => {
        pub async fn call(tool: $tool, name: &str, run: &Run, n: u32) -> Reply {
            match name {
                $(stringify!($handler) => tool.$handler(run, n).await,)*
                _ => unreachable!("no handler is called {name}"),
            }
        }
    };
}
