"""A run that can be rewound: its events, trace, compact frames and checkpoints."""
