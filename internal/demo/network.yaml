# The network of the demo's last scene. Every VPC is tagged, and nothing has been built yet.
gateways:
  - {name: core-us, id: tgw-0a000001, tables: [prod, dev, out, firewall, peering]}
  - {name: core-eu, id: tgw-0b000002, region: eu-west-1, tables: [prod, dev, out, firewall, peering]}

vpcs:
  - name: eks-us
    account: 111111111111
    cidr: 10.1.0.0/16
    blocks: [100.64.0.0/16]
    tags: {"peerage:transit": core/prod}
    subnets: [{cidr: 10.1.0.0/24, tags: {"peerage:attach": true}}]

  - name: eks-eu
    account: 111111111111
    region: eu-west-1
    cidr: 10.2.0.0/16
    blocks: [100.64.0.0/16]
    tags: {"peerage:transit": core/prod}
    subnets: [{cidr: 10.2.0.0/24, tags: {"peerage:attach": true}}]

  - name: dev
    account: 333333333333
    cidr: 10.3.0.0/16
    tags: {"peerage:transit": core/dev}
    subnets: [{cidr: 10.3.0.0/24, tags: {"peerage:attach": true}}]

  - name: firewall-us
    account: 123456789012
    cidr: 10.201.0.0/16
    tags: {"peerage:transit": core/firewall}
    tables: [{name: door, routes: [{to: 0.0.0.0/0, via: eni-0a000001}]}]
    subnets: [{cidr: 10.201.0.0/24, table: door, tags: {"peerage:attach": true}}, {name: inside, cidr: 10.201.1.0/24}]
    appliances: [{id: eni-0a000001, subnet: inside}]

  - name: firewall-eu
    account: 123456789012
    region: eu-west-1
    cidr: 10.202.0.0/16
    tags: {"peerage:transit": core/firewall}
    tables: [{name: door, routes: [{to: 0.0.0.0/0, via: eni-0b000002}]}]
    subnets: [{cidr: 10.202.0.0/24, table: door, tags: {"peerage:attach": true}}, {name: inside, cidr: 10.202.1.0/24}]
    appliances: [{id: eni-0b000002, subnet: inside}]

  - name: egress-us
    account: 123456789012
    cidr: 10.200.0.0/16
    tags: {"peerage:transit": core/out}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: nat-0a000001}]}
      - {name: main, routes: [{to: 0.0.0.0/0, via: igw-0a000001}]}
    subnets: [{cidr: 10.200.0.0/24, table: door, tags: {"peerage:attach": true}}, {name: public, cidr: 10.200.1.0/24}]
    nats: [{id: nat-0a000001, subnet: public}]

config:
  version: 1
  hub: {account: "123456789012", region: us-east-1}
  regions: [us-east-1, eu-west-1]
  accounts: ["123456789012", "111111111111", "333333333333"]
  transit:
    core:
      gateways: [123456789012/us-east-1/tgw-0a000001, 123456789012/eu-west-1/tgw-0b000002]
      peer: true
      destinations: [10.0.0.0/8]
      unrouted: [100.64.0.0/10]
      segments:
        prod: {allow: ["111111111111"], inspect: firewall}
        dev: {allow: ["333333333333"], egress: out}
        out: {propagate: [], allow: ["123456789012"]}
        firewall: {propagate: [], allow: ["123456789012"]}
