//! The clean engine passes its campaigns, and each choice does to the files what it says.

mod campaigns;
mod choices;
