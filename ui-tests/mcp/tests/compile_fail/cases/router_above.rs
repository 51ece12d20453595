use rmcp::{tool, tool_router};
use session_scoped::{Run, session_scoped};

#[session_scoped]
#[derive(Default)]
struct Counter {
    #[session]
    count: u64,
}

#[tool_router(server_handler)]
#[session_scoped]
impl Counter {
    #[tool]
    async fn increment(&mut self, run: &Run) -> String {
        self.count += 1;
        self.count.to_string()
    }

    #[tool]
    async fn show(&self, run: &Run) -> String {
        self.count.to_string()
    }
}

fn main() {}
