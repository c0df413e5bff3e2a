"""The part of `upset run --backend gem5` that runs inside gem5."""
