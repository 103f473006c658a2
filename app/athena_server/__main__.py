from athena_server.cli import main

main()
