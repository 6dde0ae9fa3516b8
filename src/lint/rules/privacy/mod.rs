//! Rules on private text. No lesson can allow their findings.

pub mod email;
pub mod home_path;
pub mod http_headers;
pub mod secret;
