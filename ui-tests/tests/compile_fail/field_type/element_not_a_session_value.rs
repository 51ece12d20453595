use session_scoped::session_scoped;

#[derive(Default)]
struct Plan;

#[session_scoped]
struct Tools {
    #[session]
    plans: Vec<Plan>,
}

fn main() {}
