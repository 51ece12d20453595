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
    async fn owned(&self, run: Run) -> String {
        format!("{} {}", run.key(), self.count)
    }

    #[tool]
    async fn optional(&self, run: Option<&Run>) -> String {
        run.is_some().to_string()
    }
}

fn main() {}
