use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    calls: u32,
    log: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn count(&mut self) {
        self.calls += 1;
    }
}

fn main() {}
