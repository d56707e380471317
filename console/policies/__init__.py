"""The pages for policies and word lists."""
