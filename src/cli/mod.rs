//! The command line: arguments, files and exit statuses, one file for each command.
