use session_scoped::session_scoped;

#[session_scoped]
struct Tools<'a> {
    #[session]
    name: &'a str,
}

fn main() {}
