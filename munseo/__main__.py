from munseo.cli import main

raise SystemExit(main())
