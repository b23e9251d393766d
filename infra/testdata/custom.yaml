# Another partition, a whole organization run from a plain member account, and accounts that are entered their own way.
version: 1
hub: {account: "123456789012", region: us-gov-west-1}
regions: [us-gov-west-1, us-gov-east-1]
organization: {id: o-ab12cd34ef, role: "arn:aws-us-gov:iam::555555555555:role/audit/Reader"}
accounts:
  - "123456789012"
  - {id: "222222222222", role: "arn:aws-us-gov:iam::222222222222:role/net/Net", externalId: x7, via: ["arn:aws-us-gov:iam::333333333333:role/Auth", "arn:aws-us-gov:iam::444444444444:role/Hop"]}
table: ledger
tags: {Name: peerage}
timing: {sweep: 1m}
transit:
  given:
    gateways: [123456789012/us-gov-west-1/tgw-0abc1234]
    destinations: [10.0.0.0/8]
    segments:
      default: {associate: elsewhere}
  made:
    destinations: [10.0.0.0/8]
    segments:
      default: {associate: spokes, propagate: [hubs], egress: out, inspect: firewall}
      out: {propagate: []}
      firewall: {propagate: []}
    peer: true
    routes:
      - {table: edge, destination: 10.99.0.0/16, blackhole: true}
