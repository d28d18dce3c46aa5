pub const BREACHES: &[(&str, &str, &[&str])] = &[];
