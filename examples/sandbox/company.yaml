# A company with 60 accounts in three regions: EKS clusters that share one pod range, central egress,
# a firewall in front of production, and a VPN to the office. Try:
#   peerage --sandbox examples/sandbox/company.yaml status
#   peerage --sandbox examples/sandbox/company.yaml why 10.1.0.4 10.55.0.4
#
# This first part is all that Peerage is told. The rest describes the simulated organization.
config:
  version: 1
  hub: {account: "123456789012", region: us-east-1}
  regions: [us-east-1, eu-west-1, ap-south-1]
  organization: {id: o-ab12cd34ef}
  transit:
    core:
      gateways:
        - 333333333333/us-east-1/tgw-0e000001
        - 333333333333/eu-west-1/tgw-0e000002
        - 333333333333/ap-south-1/tgw-0e000003
      peer: true
      destinations: [10.0.0.0/8]
      unrouted: [100.64.0.0/10]
      segments:
        prod: {propagate: [prod, shared], allow: [ou-ab12-22222222], egress: out, inspect: firewall}
        dev: {propagate: [dev, shared], allow: [ou-ab12-33333333], egress: out}
        shared: {propagate: [prod, dev, shared], allow: [ou-ab12-11111111], destinations: [10.0.0.0/8, 172.16.0.0/12]}
        out: {propagate: [], allow: ["333333333333"]}
        firewall: {propagate: [], allow: ["333333333333"]}
      routes:
        - {table: shared, destination: 172.16.0.0/12, via: tgw-attach-0c000001, region: us-east-1}

organization: o-ab12cd34ef
units:
  - {id: ou-ab12-11111111, name: Shared services}
  - {id: ou-ab12-22222222, name: Production}
  - {id: ou-ab12-33333333, name: Development}

gateways:
  - name: core-us
    id: tgw-0e000001
    account: 333333333333
    region: us-east-1
    tables: [prod, dev, shared, out, firewall, peering, office]
    sharedWith: [o-ab12cd34ef]
    vpns: [{name: office, id: tgw-attach-0c000001, associate: office}]
    routes: [{table: office, to: 10.250.0.0/16, blackhole: true}]
  - {name: core-eu, id: tgw-0e000002, account: 333333333333, region: eu-west-1, tables: [prod, dev, shared, out, firewall, peering]}
  - {name: core-ap, id: tgw-0e000003, account: 333333333333, region: ap-south-1, tables: [prod, dev, shared, out, firewall, peering]}

gatewayPeerings:              # made by hand. Peerage uses it, and makes the other two.
  - {requester: core-us, accepter: core-eu, requesterTable: peering, accepterTable: peering}

accounts:
  - {id: 123456789012, name: platform}
  - {id: 333333333333, name: network}
  - {id: 500000000001, name: team-1-prod, unit: ou-ab12-22222222}
  - {id: 500000000002, name: team-2-prod, unit: ou-ab12-22222222}
  - {id: 500000000003, name: team-3-prod, unit: ou-ab12-22222222}
  - {id: 500000000004, name: team-4-prod, unit: ou-ab12-22222222}
  - {id: 500000000005, name: team-5-prod, unit: ou-ab12-22222222}
  - {id: 500000000006, name: team-6-prod, unit: ou-ab12-22222222}
  - {id: 500000000007, name: team-7-prod, unit: ou-ab12-22222222}
  - {id: 500000000008, name: team-8-prod, unit: ou-ab12-22222222}
  - {id: 500000000009, name: team-9-prod, unit: ou-ab12-22222222}
  - {id: 500000000010, name: team-10-prod, unit: ou-ab12-22222222}
  - {id: 500000000011, name: team-11-prod, unit: ou-ab12-22222222}
  - {id: 500000000012, name: team-12-prod, unit: ou-ab12-22222222}
  - {id: 500000000013, name: team-13-prod, unit: ou-ab12-22222222}
  - {id: 500000000014, name: team-14-prod, unit: ou-ab12-22222222}
  - {id: 500000000015, name: team-15-prod, unit: ou-ab12-22222222}
  - {id: 500000000016, name: team-16-prod, unit: ou-ab12-22222222}
  - {id: 500000000017, name: team-17-prod, unit: ou-ab12-22222222}
  - {id: 500000000018, name: team-18-prod, unit: ou-ab12-22222222}
  - {id: 500000000019, name: team-19-prod, unit: ou-ab12-22222222}
  - {id: 500000000020, name: team-20-prod, unit: ou-ab12-22222222}
  - {id: 500000000021, name: team-21-prod, unit: ou-ab12-22222222}
  - {id: 500000000022, name: team-22-prod, unit: ou-ab12-22222222}
  - {id: 500000000023, name: team-23-prod, unit: ou-ab12-22222222}
  - {id: 500000000024, name: team-24-prod, unit: ou-ab12-22222222}
  - {id: 500000000025, name: team-25-dev, unit: ou-ab12-33333333}
  - {id: 500000000026, name: team-26-dev, unit: ou-ab12-33333333}
  - {id: 500000000027, name: team-27-dev, unit: ou-ab12-33333333}
  - {id: 500000000028, name: team-28-dev, unit: ou-ab12-33333333}
  - {id: 500000000029, name: team-29-dev, unit: ou-ab12-33333333}
  - {id: 500000000030, name: team-30-dev, unit: ou-ab12-33333333}
  - {id: 500000000031, name: team-31-dev, unit: ou-ab12-33333333}
  - {id: 500000000032, name: team-32-dev, unit: ou-ab12-33333333}
  - {id: 500000000033, name: team-33-dev, unit: ou-ab12-33333333}
  - {id: 500000000034, name: team-34-dev, unit: ou-ab12-33333333}
  - {id: 500000000035, name: team-35-dev, unit: ou-ab12-33333333}
  - {id: 500000000036, name: team-36-dev, unit: ou-ab12-33333333}
  - {id: 500000000037, name: team-37-dev, unit: ou-ab12-33333333}
  - {id: 500000000038, name: team-38-dev, unit: ou-ab12-33333333}
  - {id: 500000000039, name: team-39-dev, unit: ou-ab12-33333333}
  - {id: 500000000040, name: team-40-dev, unit: ou-ab12-33333333}
  - {id: 500000000041, name: team-41-dev, unit: ou-ab12-33333333}
  - {id: 500000000042, name: team-42-dev, unit: ou-ab12-33333333}
  - {id: 500000000043, name: team-43-dev, unit: ou-ab12-33333333}
  - {id: 500000000044, name: team-44-dev, unit: ou-ab12-33333333}
  - {id: 500000000045, name: team-45-dev, unit: ou-ab12-33333333}
  - {id: 500000000046, name: team-46-dev, unit: ou-ab12-33333333}
  - {id: 500000000047, name: team-47-dev, unit: ou-ab12-33333333}
  - {id: 500000000048, name: team-48-dev, unit: ou-ab12-33333333}
  - {id: 500000000049, name: team-49-dev, unit: ou-ab12-33333333}
  - {id: 500000000050, name: team-50-dev, unit: ou-ab12-33333333}
  - {id: 500000000051, name: team-51-dev, unit: ou-ab12-33333333}
  - {id: 500000000052, name: team-52-dev, unit: ou-ab12-33333333}
  - {id: 500000000053, name: team-53-shared, unit: ou-ab12-11111111}
  - {id: 500000000054, name: team-54-shared, unit: ou-ab12-11111111}
  - {id: 500000000055, name: team-55-shared, unit: ou-ab12-11111111}
  - {id: 500000000056, name: team-56-shared, unit: ou-ab12-11111111}
  - {id: 500000000057, name: team-57-shared, unit: ou-ab12-11111111}
  - {id: 500000000058, name: team-58-shared, unit: ou-ab12-11111111}

vpcs:
  - name: egress-us
    account: 333333333333
    region: us-east-1
    cidr: 10.200.0.0/16
    tags: {peerage:transit: core/out}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: nat-0a000001}]}
      - {name: public, routes: [{to: 0.0.0.0/0, via: igw-0a000001}]}
    subnets:
      - {cidr: 10.200.0.0/24, table: door, tags: {peerage:attach: true}}
      - {name: public, cidr: 10.200.1.0/24, table: public}
    nats: [{id: nat-0a000001, subnet: public}]

  - name: firewall-us
    account: 333333333333
    region: us-east-1
    cidr: 10.210.0.0/16
    tags: {peerage:transit: core/firewall}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: eni-0f000001}]}
      - {name: inside}
    subnets:
      - {cidr: 10.210.0.0/24, table: door, tags: {peerage:attach: true}}
      - {name: inside, cidr: 10.210.1.0/24, table: inside}
    appliances: [{id: eni-0f000001, subnet: inside}]

  - name: egress-eu
    account: 333333333333
    region: eu-west-1
    cidr: 10.201.0.0/16
    tags: {peerage:transit: core/out}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: nat-0a000002}]}
      - {name: public, routes: [{to: 0.0.0.0/0, via: igw-0a000002}]}
    subnets:
      - {cidr: 10.201.0.0/24, table: door, tags: {peerage:attach: true}}
      - {name: public, cidr: 10.201.1.0/24, table: public}
    nats: [{id: nat-0a000002, subnet: public}]

  - name: firewall-eu
    account: 333333333333
    region: eu-west-1
    cidr: 10.211.0.0/16
    tags: {peerage:transit: core/firewall}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: eni-0f000002}]}
      - {name: inside}
    subnets:
      - {cidr: 10.211.0.0/24, table: door, tags: {peerage:attach: true}}
      - {name: inside, cidr: 10.211.1.0/24, table: inside}
    appliances: [{id: eni-0f000002, subnet: inside}]

  - name: egress-ap
    account: 333333333333
    region: ap-south-1
    cidr: 10.202.0.0/16
    tags: {peerage:transit: core/out}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: nat-0a000003}]}
      - {name: public, routes: [{to: 0.0.0.0/0, via: igw-0a000003}]}
    subnets:
      - {cidr: 10.202.0.0/24, table: door, tags: {peerage:attach: true}}
      - {name: public, cidr: 10.202.1.0/24, table: public}
    nats: [{id: nat-0a000003, subnet: public}]

  - name: firewall-ap
    account: 333333333333
    region: ap-south-1
    cidr: 10.212.0.0/16
    tags: {peerage:transit: core/firewall}
    tables:
      - {name: door, routes: [{to: 0.0.0.0/0, via: eni-0f000003}]}
      - {name: inside}
    subnets:
      - {cidr: 10.212.0.0/24, table: door, tags: {peerage:attach: true}}
      - {name: inside, cidr: 10.212.1.0/24, table: inside}
    appliances: [{id: eni-0f000003, subnet: inside}]

  - {name: prod-1, account: 500000000001, region: us-east-1, cidr: 10.1.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.1.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-2, account: 500000000002, region: eu-west-1, cidr: 10.2.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.2.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-3, account: 500000000003, region: ap-south-1, cidr: 10.3.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.3.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-4, account: 500000000004, region: us-east-1, cidr: 10.4.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.4.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-5, account: 500000000005, region: eu-west-1, cidr: 10.5.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.5.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-6, account: 500000000006, region: ap-south-1, cidr: 10.6.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.6.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-7, account: 500000000007, region: us-east-1, cidr: 10.7.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.7.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-8, account: 500000000008, region: eu-west-1, cidr: 10.8.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.8.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-9, account: 500000000009, region: ap-south-1, cidr: 10.9.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.9.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-10, account: 500000000010, region: us-east-1, cidr: 10.10.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.10.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-11, account: 500000000011, region: eu-west-1, cidr: 10.11.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.11.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-12, account: 500000000012, region: ap-south-1, cidr: 10.12.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.12.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-13, account: 500000000013, region: us-east-1, cidr: 10.13.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.13.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-14, account: 500000000014, region: eu-west-1, cidr: 10.14.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.14.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-15, account: 500000000015, region: ap-south-1, cidr: 10.15.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.15.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-16, account: 500000000016, region: us-east-1, cidr: 10.16.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.16.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-17, account: 500000000017, region: eu-west-1, cidr: 10.17.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.17.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-18, account: 500000000018, region: ap-south-1, cidr: 10.18.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.18.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-19, account: 500000000019, region: us-east-1, cidr: 10.19.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.19.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-20, account: 500000000020, region: eu-west-1, cidr: 10.20.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.20.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-21, account: 500000000021, region: ap-south-1, cidr: 10.21.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.21.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-22, account: 500000000022, region: us-east-1, cidr: 10.22.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.22.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-23, account: 500000000023, region: eu-west-1, cidr: 10.23.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.23.0.0/24, tags: {peerage:attach: true}}]}
  - {name: prod-24, account: 500000000024, region: ap-south-1, cidr: 10.24.0.0/16,
     tags: {peerage:transit: core/prod}, subnets: [{cidr: 10.24.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-25, account: 500000000025, region: us-east-1, cidr: 10.25.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.25.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-26, account: 500000000026, region: eu-west-1, cidr: 10.26.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.26.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-27, account: 500000000027, region: ap-south-1, cidr: 10.27.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.27.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-28, account: 500000000028, region: us-east-1, cidr: 10.28.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.28.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-29, account: 500000000029, region: eu-west-1, cidr: 10.29.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.29.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-30, account: 500000000030, region: ap-south-1, cidr: 10.30.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.30.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-31, account: 500000000031, region: us-east-1, cidr: 10.31.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.31.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-32, account: 500000000032, region: eu-west-1, cidr: 10.32.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.32.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-33, account: 500000000033, region: ap-south-1, cidr: 10.33.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.33.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-34, account: 500000000034, region: us-east-1, cidr: 10.34.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.34.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-35, account: 500000000035, region: eu-west-1, cidr: 10.35.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.35.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-36, account: 500000000036, region: ap-south-1, cidr: 10.36.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.36.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-37, account: 500000000037, region: us-east-1, cidr: 10.37.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.37.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-38, account: 500000000038, region: eu-west-1, cidr: 10.38.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.38.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-39, account: 500000000039, region: ap-south-1, cidr: 10.39.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.39.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-40, account: 500000000040, region: us-east-1, cidr: 10.40.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.40.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-41, account: 500000000041, region: eu-west-1, cidr: 10.41.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.41.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-42, account: 500000000042, region: ap-south-1, cidr: 10.42.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.42.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-43, account: 500000000043, region: us-east-1, cidr: 10.43.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.43.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-44, account: 500000000044, region: eu-west-1, cidr: 10.44.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.44.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-45, account: 500000000045, region: ap-south-1, cidr: 10.45.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.45.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-46, account: 500000000046, region: us-east-1, cidr: 10.46.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.46.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-47, account: 500000000047, region: eu-west-1, cidr: 10.47.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.47.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-48, account: 500000000048, region: ap-south-1, cidr: 10.48.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.48.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-49, account: 500000000049, region: us-east-1, cidr: 10.49.0.0/16, blocks: [100.64.0.0/16],
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.49.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-50, account: 500000000050, region: eu-west-1, cidr: 10.50.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.50.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-51, account: 500000000051, region: ap-south-1, cidr: 10.51.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.51.0.0/24, tags: {peerage:attach: true}}]}
  - {name: dev-52, account: 500000000052, region: us-east-1, cidr: 10.52.0.0/16,
     tags: {peerage:transit: core/dev}, subnets: [{cidr: 10.52.0.0/24, tags: {peerage:attach: true}}]}
  - {name: shared-53, account: 500000000053, region: eu-west-1, cidr: 10.53.0.0/16,
     tags: {peerage:transit: core/shared}, subnets: [{cidr: 10.53.0.0/24, tags: {peerage:attach: true}}]}
  - {name: shared-54, account: 500000000054, region: ap-south-1, cidr: 10.54.0.0/16,
     tags: {peerage:transit: core/shared}, subnets: [{cidr: 10.54.0.0/24, tags: {peerage:attach: true}}]}
  - {name: shared-55, account: 500000000055, region: us-east-1, cidr: 10.55.0.0/16,
     tags: {peerage:transit: core/shared}, subnets: [{cidr: 10.55.0.0/24, tags: {peerage:attach: true}}]}
  - {name: shared-56, account: 500000000056, region: eu-west-1, cidr: 10.56.0.0/16,
     tags: {peerage:transit: core/shared}, subnets: [{cidr: 10.56.0.0/24, tags: {peerage:attach: true}}]}
  - {name: shared-57, account: 500000000057, region: ap-south-1, cidr: 10.57.0.0/16,
     tags: {peerage:transit: core/shared}, subnets: [{cidr: 10.57.0.0/24, tags: {peerage:attach: true}}]}
  - {name: shared-58, account: 500000000058, region: us-east-1, cidr: 10.58.0.0/16,
     tags: {peerage:transit: core/shared}, subnets: [{cidr: 10.58.0.0/24, tags: {peerage:attach: true}}]}
