image: 10.0.0.1/slipway.test/app:1
shown:
  greeting: hello
  audience: world
