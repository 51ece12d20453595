use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolResult;
use rmcp::{tool, tool_router};
use serde_json::json;
use session_scoped::{Error, Run, session_scoped};

use super::Workspace;
use super::arguments::{Bucket, Entry, Key, Query};

#[session_scoped]
#[tool_router(router = memory_router, vis = "pub(super)")]
impl Workspace {
    /// Remembers a value under a key, in place of any earlier one.
    #[tool(annotations(idempotent_hint = true, open_world_hint = false))]
    async fn memory_set(
        &self,
        run: &Run,
        Parameters(Entry { scope, key, value }): Parameters<Entry>,
    ) -> Result<String, Error> {
        let memory = &self.memory;
        memory.set(Some(run), scope.into(), &key, value).await?;
        Ok("Stored.".to_owned())
    }

    /// Recalls the value under a key. It looks in no scope but the given one.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn memory_get(
        &self,
        run: &Run,
        Parameters(query): Parameters<Query>,
    ) -> Result<CallToolResult, Error> {
        let (scope, key, fallback) = (query.scope.into(), &query.key, query.fallback);
        let recall = self.memory.get(Some(run), scope, key, fallback).await?;
        Ok(CallToolResult::structured(json!(recall)))
    }

    /// Lists the keys of a scope.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn memory_keys(
        &self,
        run: &Run,
        Parameters(Bucket { scope }): Parameters<Bucket>,
    ) -> Result<CallToolResult, Error> {
        let keys = self.memory.keys(Some(run), scope.into()).await?;
        Ok(CallToolResult::structured(json!({ "keys": keys })))
    }

    /// Forgets a key.
    #[tool(annotations(idempotent_hint = true, open_world_hint = false))]
    async fn memory_delete(
        &self,
        run: &Run,
        Parameters(Key { scope, key }): Parameters<Key>,
    ) -> Result<CallToolResult, Error> {
        let deleted = self.memory.delete(Some(run), scope.into(), &key).await?;
        Ok(CallToolResult::structured(json!({ "deleted": deleted })))
    }
}
