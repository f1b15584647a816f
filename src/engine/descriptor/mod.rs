//! Descriptors: the decision procedure of the papers. Shares no decision logic with the monitors.
