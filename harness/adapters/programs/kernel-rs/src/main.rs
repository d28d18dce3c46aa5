//! Delta Kernel for Rust as an adapter: the message loop.

mod declarations;
mod filter;
mod kernel;
mod write;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use delta_kernel::KernelError;
use serde_json::{Value, json};

use crate::declarations::hello;
use crate::kernel::{Kernel, text};

fn main() -> anyhow::Result<()> {
    let mut kernel = None;
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        // Only an invalid filter has no type, and the kernel leaves it to its caller to refuse one.
        if request["filter"].get("tree").is_some_and(|tree| tree.get("type").is_none()) {
            println!("{}", json!({ "id": request["id"], "skip": "the kernel takes only a valid filter" }));
            continue;
        }
        let (class, message) = match catch_unwind(AssertUnwindSafe(|| answer(&mut kernel, &request))) {
            Ok(Ok(fields)) => {
                println!("{}", json!({ "id": request["id"], "ok": fields }));
                continue;
            }
            Ok(Err(error)) => (error.downcast_ref().map_or("other", class_of), error.to_string()),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                ("panic", text.unwrap_or("a panic").to_owned())
            }
        };
        println!("{}", json!({ "id": request["id"], "error": { "class": class, "message": message } }));
    }
    Ok(())
}

/// All the tables of a run lie in one store, so the first request that names one makes the kernel.
fn answer(kernel: &mut Option<Kernel>, request: &Value) -> anyhow::Result<Value> {
    match kernel {
        _ if text(request, "op")? == "hello" => hello(),
        Some(kernel) => kernel.answer(request),
        None => kernel.insert(Kernel::new(text(request, "table")?)?).answer(request),
    }
}

fn class_of(error: &KernelError) -> &'static str {
    match error {
        KernelError::Backtraced { source, .. } => class_of(source),
        KernelError::Unsupported(_) => "unsupported",
        KernelError::FileAlreadyExists(_) => "conflict",
        // The store's errors arrive in several wrappers.
        _ if error.to_string().contains(&io::Error::from_raw_os_error(DISK_FULL).to_string()) => "environment",
        _ => "other",
    }
}

const DISK_FULL: i32 = 28;
