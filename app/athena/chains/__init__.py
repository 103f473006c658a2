"""Topic chains: cutting, describing, merging and heating them."""
