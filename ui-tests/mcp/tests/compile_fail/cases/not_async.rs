use rmcp::{tool, tool_router};
use session_scoped::{Run, session_scoped};

#[session_scoped]
#[derive(Default)]
struct Counter {
    #[session]
    count: u64,
}

#[session_scoped]
#[tool_router(server_handler)]
impl Counter {
    #[tool]
    fn increment(&mut self, run: &Run) -> String {
        self.count += 1;
        self.count.to_string()
    }
}

fn main() {}
