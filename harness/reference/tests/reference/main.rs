//! The clean engine passes its campaigns, each choice shows in the files, and each mutant is caught.

mod campaigns;
mod choices;
mod file_system;
mod forms;
mod mutants;
mod races;
mod scripts;
