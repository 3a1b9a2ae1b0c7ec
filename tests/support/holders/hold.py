import sys

held = [b"x" * (1 << 20) for _ in range(int(sys.argv[1]))]
for number in range(300):
    garbage = bytes([number % 256]) * (1 << 20)
print("held")
print("and done", file=sys.stderr)
