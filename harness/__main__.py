"""`python -m topicbench`."""

from topicbench.cli import main

main()
