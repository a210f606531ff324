#!/bin/bash
cat > /app/solution.py <<'EOF'
{{ prompt }}{{ canonical_solution }}
EOF
