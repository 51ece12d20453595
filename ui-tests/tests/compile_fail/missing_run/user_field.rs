use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[user]
    language: String,
}

#[session_scoped]
impl Tools {
    pub fn language(&self) -> &str {
        &self.language
    }
}

fn main() {}
