use session_scoped::session_scoped;

#[session_scoped]
union Tools {
    #[session]
    calls: u32,
}

fn main() {}
