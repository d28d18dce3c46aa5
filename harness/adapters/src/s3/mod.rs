//! An S3 endpoint on loopback for one actor of a race. It serves the table's folder, and each call passes the gate.

mod bucket;
mod http;
mod listing;
mod uploads;

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use deltacheck_core::Turnstile;
use serde_json::{Value as Json, json};

use bucket::{Bucket, PREFIX};

/// It stops taking connections when it is dropped. Those that are open get errors, since their actor has ended.
pub(crate) struct Endpoint {
    address: SocketAddr,
    /// It checks no signature, so a name that cannot be guessed is what keeps other local users out.
    name: String,
    is_closed: Arc<AtomicBool>,
}

impl Endpoint {
    pub fn start(folder: &Path, turnstile: Turnstile) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let name = format!("deltacheck-{:016x}", RandomState::new().hash_one(()));
        let bucket = Arc::new(Bucket::new(name.clone(), folder, turnstile)?);
        let endpoint = Self { address: listener.local_addr()?, name, is_closed: Arc::default() };
        let is_closed = endpoint.is_closed.clone();
        thread::Builder::new().spawn(move || {
            for stream in listener.incoming().take_while(|_| !is_closed.load(Ordering::SeqCst)).flatten() {
                let bucket = bucket.clone();
                thread::spawn(move || http::converse(stream, |request| bucket.answer(request)));
            }
        })?;
        Ok(endpoint)
    }

    /// The fields that send a request through it.
    pub fn fields(&self) -> Json {
        let (table, endpoint) = (format!("s3://{}/{PREFIX}", self.name), format!("http://{}", self.address));
        json!({"table": table.trim_end_matches('/'), "s3_endpoint": endpoint})
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for a connection.
        drop(TcpStream::connect(self.address));
    }
}
