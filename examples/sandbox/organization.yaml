# A small organization with a little of everything. Try:
#   peerage --sandbox examples/sandbox/organization.yaml map > map.html
#   peerage --sandbox examples/sandbox/organization.yaml why 10.6.0.4 10.3.0.4 --port 5432
accounts:
  - {id: 123456789012, name: platform}
  - {id: 111111111111, name: shop}
  - {id: 222222222222, name: data}
  - {id: 333333333333, name: research}
  - {id: 444444444444, name: testing}
  - {id: 555555555555, name: tooling}
  - {id: 999999999999, external: true}

gateways:
  - {name: core, id: tgw-0e000001, tables: [prod, dev, shared]}

vpcs:
  - name: storefront
    id: vpc-0a000001
    account: 111111111111
    cidr: 10.1.0.0/16
    tags: {"peerage:transit": core/prod}
    subnets: [{cidr: 10.1.0.0/24, tags: {"peerage:attach": true}}]

  - name: checkout
    id: vpc-0a000002
    account: 111111111111
    cidr: 10.2.0.0/16
    tags: {"peerage:peer": 222222222222/Name=orders-db}
    groups: [{name: api, id: sg-0a000002}]
    interfaces: [{name: api-1, id: eni-0a000002, groups: [api]}]   # 10.2.0.4

  - name: storefront-eu
    id: vpc-0a000003
    account: 111111111111
    region: eu-west-1
    cidr: 10.11.0.0/16
    tags: {"peerage:peer": 222222222222/us-east-1/Name=orders-db}

  - name: orders-db
    id: vpc-0b000001
    account: 222222222222
    cidr: 10.3.0.0/16
    tags: {"peerage:allow": 111111111111}
    groups:
      - {name: postgres, id: sg-0b000001, tags: {"peerage:ingress": tcp/5432 from 111111111111/sg-0a000002}}
    interfaces: [{name: db-1, id: eni-0b000001, groups: [postgres]}]   # 10.3.0.4

  - name: warehouse           # routes to a gateway that it is not attached to
    id: vpc-0b000002
    account: 222222222222
    cidr: 10.4.0.0/16
    tags: {"peerage:allow": 333333333333}
    tables: [{name: main, routes: [{to: 172.20.0.0/16, via: core}]}]

  - name: services
    id: vpc-0c000001
    account: 123456789012
    cidr: 10.5.0.0/16
    tags: {"peerage:transit": core/shared}
    subnets:
      - {cidr: 10.5.0.0/24, tags: {"peerage:attach": true}}
      - {name: builds, id: subnet-0c000002, cidr: 10.5.1.0/24, tags: {"peerage:share": 555555555555}}

  - name: analytics           # asks for orders-db, which has not consented
    id: vpc-0d000001
    account: 333333333333
    cidr: 10.6.0.0/16
    tags: {"peerage:peer": 222222222222/vpc-0b000001 222222222222/vpc-0b000002}

  - name: notebooks           # overlaps warehouse
    id: vpc-0d000002
    account: 333333333333
    region: eu-west-1
    cidr: 10.4.0.0/20
    tags: {"peerage:peer": 222222222222/us-east-1/vpc-0b000002}
    subnets: [{cidr: 10.4.0.0/24}]

  - name: staging
    id: vpc-0f000001
    account: 444444444444
    cidr: 10.7.0.0/16
    tags: {"peerage:transit": core/dev}
    subnets: [{cidr: 10.7.0.0/24, tags: {"peerage:attach": true}}]

  - name: legacy              # peered by hand, and routed on this side only
    id: vpc-0f000002
    account: 444444444444
    cidr: 10.8.0.0/16
    tables: [{name: main, routes: [{to: 10.7.0.0/16, via: staging}]}]

  - {name: vendor, id: vpc-09000001, account: 999999999999, cidr: 192.168.248.0/21}

peerings:
  - {requester: legacy, accepter: staging}
  - {requester: vendor, accepter: analytics, routes: true}

config:
  version: 1
  hub: {account: "123456789012", region: us-east-1}
  regions: [us-east-1, eu-west-1]
  organization: {id: o-ab12cd34ef}
  accounts: ["123456789012", "111111111111", "222222222222", "333333333333", "444444444444", "555555555555"]
  transit:
    core:
      gateways: [123456789012/us-east-1/tgw-0e000001]
      destinations: [10.0.0.0/8]
      segments:
        prod: {associate: prod, propagate: [prod, shared], allow: ["111111111111"]}
        dev: {associate: dev, propagate: [dev, shared], allow: ["444444444444"]}
        shared: {associate: shared, propagate: [prod, dev], allow: ["123456789012"]}
