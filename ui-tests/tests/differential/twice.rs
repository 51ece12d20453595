//! Compiles one definition of a tool with the macro and without it.

/// Defines `scoped::Tool`, `plain::Tool`, a `call` by name for each, and `HANDLERS`.
macro_rules! twice {
    (
        ordinary { $($ordinary:ident: $ordinary_type:ty,)* }
        session { $($field:ident: $field_type:ty,)* }
        helpers { $($(@$mark:ident)? fn $helper:ident $parameters:tt -> $output:ty $helper_body:block)* }
        handlers { $(async fn $handler:ident $signature:tt -> Reply $body:block)* }
    ) => {
        pub const HANDLERS: &[&str] = &[$(stringify!($handler)),*];

        pub mod scoped {
            use super::*;

            #[session_scoped::session_scoped]
            #[derive(Default)]
            pub struct Tool {
                $($ordinary: $ordinary_type,)*
                $(#[session] $field: $field_type,)*
            }

            #[session_scoped::session_scoped]
            impl Tool {
                $(#[helper] $($mark)? fn $helper $parameters -> $output $helper_body)*
                $(async fn $handler $signature -> Reply $body)*
            }

            twice!(call(&Tool) $($handler)*);
        }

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

            twice!(call(&mut Tool) $($handler)*);
        }
    };
    (call($tool:ty) $($handler:ident)*) => {
        pub async fn call(tool: $tool, name: &str, run: &Run, n: u32) -> Reply {
            match name {
                $(stringify!($handler) => tool.$handler(run, n).await,)*
                _ => unreachable!("no handler is called {name}"),
            }
        }
    };
}
