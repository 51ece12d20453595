use session_scoped::session_scoped;

#[derive(Default)]
struct Window(std::marker::PhantomData<*const u8>);

#[session_scoped]
struct Tools {
    #[session(opaque)]
    window: Window,
}

fn main() {}
