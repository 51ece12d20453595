//! A fetcher: each conversation has its own cache, and its slow calls overlap.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use session_scoped::{Run, session_scoped};

/// When a conversation's cache passes this many bytes, its oldest pages are dropped.
pub const CACHE_BYTES: usize = 1024 * 1024;

/// Where pages come from, such as an HTTP client.
pub trait Source {
    /// Downloads one page.
    fn get(&self, url: &str) -> impl Future<Output = io::Result<String>> + Send;
}

/// Each URL with its page, oldest first.
type Cache = VecDeque<(String, Arc<str>)>;

fn drop_oldest(cache: &mut Cache) {
    let mut bytes = 0;
    let too_old = cache.iter().rposition(|entry @ (url, page)| {
        bytes += size_of_val(entry) + url.len() + page.len();
        bytes > CACHE_BYTES / 2
    });
    cache.drain(..too_old.map_or(0, |position| position + 1));
}

/// Fetches pages from `S`, and remembers them for the conversation.
#[session_scoped]
#[derive(Debug)]
pub struct Fetcher<S> {
    source: S,
    /// Sub-agents fill the same cache as their root.
    #[session(inherit = share, max_bytes = CACHE_BYTES, trim = drop_oldest)]
    cache: Cache,
}

#[session_scoped]
impl<S: Source> Fetcher<S> {
    /// A fetcher with an empty cache for every session.
    pub fn new(source: S) -> Self {
        Self {
            source,
            cache: session_scoped::Scoped::new(),
        }
    }

    /// The page at `url`, from the cache if this conversation has fetched it before.
    ///
    /// It names no scoped field, so the cache is held only for the look-up and for the store.
    ///
    /// # Errors
    ///
    /// If the download fails, which is not remembered, or the session ends first.
    pub async fn fetch(&self, run: &Run, url: &str) -> io::Result<Arc<str>> {
        if let Some(page) = self.cached(run, url).await? {
            return Ok(page);
        }
        let page = self.source.get(url).await?;
        self.store(run, url, page.into()).await
    }

    #[helper]
    fn find(&self, url: &str) -> Option<Arc<str>> {
        let (_, page) = self.cache.iter().find(|(known, _)| known == url)?;
        Some(Arc::clone(page))
    }

    async fn cached(&self, run: &Run, url: &str) -> io::Result<Option<Arc<str>>> {
        Ok(self.find(url))
    }

    /// If another call stored this URL meanwhile, its page wins, so that all callers see the same.
    async fn store(&mut self, run: &Run, url: &str, page: Arc<str>) -> io::Result<Arc<str>> {
        if let Some(first) = self.find(url) {
            return Ok(first);
        }
        self.cache.push_back((url.to_owned(), Arc::clone(&page)));
        Ok(page)
    }
}
