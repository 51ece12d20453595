//! The tower layer, between hyper's client and an axum server on loopback.

mod api;
mod bodies;
mod refusals;
mod requests;
