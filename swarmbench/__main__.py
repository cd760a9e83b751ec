from swarmbench.cli import main

main()
