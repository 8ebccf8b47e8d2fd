import os

# Kernels run on the CPU here. Triton reads this once, and torch may import it at any time.
os.environ["TRITON_INTERPRET"] = "1"
