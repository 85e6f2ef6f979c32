"""Generated scenarios, and the experiments that compare the policies on them."""
