use rmcp::model::PromptMessage;
use rmcp::{prompt, prompt_router};
use session_scoped::{Run, session_scoped};

#[session_scoped]
#[derive(Default)]
struct Counter {
    #[session]
    count: u64,
}

#[session_scoped]
#[prompt_router]
impl Counter {
    #[prompt]
    async fn summary(&self, run: &Run) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(rmcp::model::Role::User, self.count.to_string())]
    }
}

fn main() {}
