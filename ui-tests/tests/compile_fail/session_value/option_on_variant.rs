use session_scoped::SessionValue;

#[derive(SessionValue)]
enum Job {
    #[session_value(opaque)]
    Running(u32),
}

fn main() {}
